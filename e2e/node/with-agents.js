// The OpenAI Agents SDK.

import { Agent, run, setTracingDisabled, tool } from "@openai/agents";
import { MODEL } from "./task.js";

setTracingDisabled(true); // traces go to OpenAI, whatever the base URL

export async function ask(task) {
  const tools = task.tools.map((t) => tool({ ...t, description: t.name, execute: () => task.run(t.name) }));
  const modelSettings = task.history === "unstored" ? { store: false } : {};
  const agent = new Agent({ name: "support", model: MODEL, tools, modelSettings });
  let history = [];
  let previousResponseId;
  for (const content of task.turns()) {
    const result = await run(agent, [...history, { role: "user", content }], { stream: task.stream, previousResponseId });
    if (task.stream) {
      for await (const _ of result);
      await result.completed;
    }
    task.answers.push(result.finalOutput);
    if (task.history === "linked") previousResponseId = result.lastResponseId;
    else history = result.history;
  }
}
