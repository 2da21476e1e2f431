// Vercel's AI SDK.

import { anthropic as anthropicProvider } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs, streamText } from "ai";
import { CLAUDE, MODEL, QUESTION } from "./task.js";

export const responses = (task) => ask(openai(MODEL), task);
export const chat = (task) => ask(openai.chat(MODEL), task);
export const anthropic = (task) => ask(anthropicProvider(CLAUDE), task);

async function ask(model, task) {
  const tools = Object.fromEntries(
    task.tools.map(({ name, parameters }) => [name, { inputSchema: jsonSchema(parameters), execute: () => task.run(name) }]),
  );
  const options = { model, prompt: QUESTION, tools, stopWhen: stepCountIs(3) };
  if (!task.stream) return (await generateText(options)).text;

  // streamText does not throw: it reports to onError.
  const errors = [];
  const result = streamText({ ...options, onError: ({ error }) => errors.push(error) });
  await result.consumeStream();
  if (errors.length) throw errors[0];
  return result.text;
}
