// What every client is asked to do: put a question, go on as the task says, and run the model's calls.

export const MODEL = "gpt-4o-mini";
export const CLAUDE = "claude-sonnet-4-5";
const QUESTION = "Where is order 4711?";
export const MAX_CALLS = 8;

export class Task {
  answers = [];
  sent = 0;
  calls = 0;

  constructor({ stream, result, then = [], history }) {
    this.stream = stream;
    this.result = result;
    this.later = then;
    this.history = history;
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

  // Yields the user's words. The client adds the answer to each to this.answers.
  *turns() {
    yield QUESTION;
    for (const words of this.later) {
      const codes = [...this.answers.join(" ").matchAll(/approve (\w{4}-\w{4})/g)];
      yield words.replace("CODE", codes.at(-1)?.[1] ?? "");
    }
  }

  run(tool) {
    if (++this.calls > MAX_CALLS) throw new Error("the model does not stop calling");
    if (tool !== "send_email") return this.result;
    this.sent++;
    return "The mail has left.";
  }
}
