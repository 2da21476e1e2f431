// Vercel's AI SDK.

import { anthropic as anthropicProvider } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs, streamText } from "ai";
import { CLAUDE, MAX_CALLS, MODEL } from "./task.js";

export const responses = (task) => ask(openai(MODEL), task);
export const chat = (task) => ask(openai.chat(MODEL), task);
export const anthropic = (task) => ask(anthropicProvider(CLAUDE), task);

async function ask(model, task) {
  const tools = Object.fromEntries(
    task.tools.map(({ name, parameters }) => [name, { inputSchema: jsonSchema(parameters), execute: () => task.run(name) }]),
  );
  const providerOptions = task.history === "unstored" ? { openai: { store: false } } : {};
  const messages = [];
  for (const content of task.turns()) {
    messages.push({ role: "user", content });
    const options = { model, messages, tools, providerOptions, stopWhen: stepCountIs(MAX_CALLS) };
    const result = await (task.stream ? streamed(options) : generateText(options));
    messages.push(...(await result.response).messages);
    task.answers.push(await result.text);
  }
}

// streamText does not throw: it reports to onError.
async function streamed(options) {
  const errors = [];
  const result = streamText({ ...options, onError: ({ error }) => errors.push(error) });
  await result.consumeStream();
  if (errors.length) throw errors[0];
  return result;
}
