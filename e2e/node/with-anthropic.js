// Anthropic's Node SDK.

import Anthropic from "@anthropic-ai/sdk";
import { CLAUDE } from "./task.js";

const api = new Anthropic().messages;

export async function ask(task) {
  const messages = [];
  const tools = task.tools.map(({ name, parameters }) => ({ name, input_schema: parameters }));
  const params = { model: CLAUDE, max_tokens: 99, messages, tools };
  for (let next of task.turns()) {
    let content;
    while (next.length) {
      messages.push({ role: "user", content: next });
      ({ content } = await (task.stream ? api.stream(params).finalMessage() : api.create(params)));
      messages.push({ role: "assistant", content });
      next = content
        .filter((block) => block.type === "tool_use")
        .map(({ id, name }) => ({ type: "tool_result", tool_use_id: id, content: task.run(name) }));
    }
    task.answers.push(content.map((block) => block.text ?? "").join(""));
  }
}
