// OpenAI's Node SDK.

import OpenAI from "openai";
import { MODEL, QUESTION } from "./task.js";

const client = new OpenAI();

export async function chat(task) {
  const messages = [{ role: "user", content: QUESTION }];
  const tools = task.tools.map((definition) => ({ type: "function", function: definition }));
  const params = { model: MODEL, messages, ...(tools.length && { tools }) };
  while (!task.sent) {
    const api = client.chat.completions;
    const { choices } = await (task.stream ? api.stream(params).finalChatCompletion() : api.create(params));
    const { message } = choices[0];
    const call = message.tool_calls?.[0];
    if (!call) return message.content;
    messages.push(message, { role: "tool", tool_call_id: call.id, content: task.run(call.function.name) });
  }
}

export async function responses(task) {
  const input = [{ role: "user", content: QUESTION }];
  const params = { model: MODEL, input, tools: task.tools.map((definition) => ({ type: "function", ...definition })) };
  while (!task.sent) {
    const api = client.responses;
    const { output } = await (task.stream ? api.stream(params).finalResponse() : api.create(params));
    const item = output.at(-1);
    if (item.type !== "function_call") return item.content[0].text;
    input.push(item, { type: "function_call_output", call_id: item.call_id, output: task.run(item.name) });
  }
}
