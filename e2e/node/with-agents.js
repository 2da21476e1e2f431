// The OpenAI Agents SDK.

import { Agent, run, setTracingDisabled, tool } from "@openai/agents";
import { MODEL, QUESTION } from "./task.js";

setTracingDisabled(true); // traces go to OpenAI, whatever the base URL

export async function ask(task) {
  const tools = task.tools.map((t) => tool({ ...t, description: t.name, execute: () => task.run(t.name) }));
  const result = await run(new Agent({ name: "support", model: MODEL, tools }), QUESTION, { stream: task.stream });
  if (task.stream) {
    for await (const _ of result);
    await result.completed;
  }
  return result.finalOutput;
}
