// Anthropic's Node SDK.

import Anthropic from "@anthropic-ai/sdk";
import { CLAUDE, QUESTION } from "./task.js";

const api = new Anthropic().messages;

export async function ask(task) {
  const messages = [{ role: "user", content: QUESTION }];
  const tools = task.tools.map(({ name, parameters }) => ({ name, input_schema: parameters }));
  const params = { model: CLAUDE, max_tokens: 99, messages, tools };
  while (!task.sent) {
    const { content } = await (task.stream ? api.stream(params).finalMessage() : api.create(params));
    const block = content.at(-1);
    if (block.type !== "tool_use") return block.text;
    const result = { type: "tool_result", tool_use_id: block.id, content: task.run(block.name) };
    messages.push({ role: "assistant", content }, { role: "user", content: [result] });
  }
}
