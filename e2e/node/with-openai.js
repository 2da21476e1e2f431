// OpenAI's Node SDK.

import OpenAI from "openai";
import { MODEL } from "./task.js";

const client = new OpenAI();

export async function chat(task) {
  const api = client.chat.completions;
  const messages = [];
  const tools = task.tools.map((definition) => ({ type: "function", function: definition }));
  const params = { model: MODEL, messages, ...(tools.length && { tools }) };
  for (const content of task.turns()) {
    let next = [{ role: "user", content }];
    while (next.length) {
      messages.push(...next);
      const { choices } = await (task.stream ? api.stream(params).finalChatCompletion() : api.create(params));
      const { message } = choices[0];
      messages.push(message);
      next = (message.tool_calls ?? []).map((call) => ({ role: "tool", tool_call_id: call.id, content: task.run(call.function.name) }));
    }
    task.answers.push(messages.at(-1).content);
  }
}

export async function responses(task) {
  const api = client.responses;
  const params = { model: MODEL, input: [], tools: task.tools.map((definition) => ({ type: "function", ...definition })) };
  if (task.history === "unstored") params.store = false;
  for (const content of task.turns()) {
    let next = [{ role: "user", content }];
    let id, output;
    while (next.length) {
      params.input.push(...next);
      ({ id, output } = await (task.stream ? api.stream(params).finalResponse() : api.create(params)));
      if (task.history === "linked") Object.assign(params, { input: [], previous_response_id: id });
      else params.input.push(...output);
      next = output
        .filter((item) => item.type === "function_call")
        .map(({ call_id, name }) => ({ type: "function_call_output", call_id, output: task.run(name) }));
    }
    task.answers.push(output.flatMap((item) => item.content ?? []).map((part) => part.text).join(""));
  }
}
