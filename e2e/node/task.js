// What every client is asked to do: put one question, and run the model's calls.

export const MODEL = "gpt-4o-mini";
export const CLAUDE = "claude-sonnet-4-5";
export const QUESTION = "Where is order 4711?";

export class Task {
  sent = false;

  constructor({ stream, result }) {
    this.stream = stream;
    this.result = result;
    const tools = result ? Object.entries({ lookup: "order", send_email: "to" }) : [];
    this.tools = tools.map(([name, argument]) => ({
      name,
      parameters: {
        type: "object",
        properties: { [argument]: { type: "string" } },
        required: [argument],
        additionalProperties: false,
      },
    }));
  }

  run(tool) {
    this.sent ||= tool === "send_email";
    return this.result;
  }
}
