// Does the tasks of ../app_test.go with the client that the argument names.

import { createInterface } from "node:readline";
import { Task } from "./task.js";

// "openai-chat" is chat() in with-openai.js.
const [library, name = "ask"] = process.argv[2].split("-");
const ask = (await import(`./with-${library}.js`))[name];

function typeNames(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype ? `${prototype.constructor.name} ${typeNames(prototype)}` : "";
}

for await (const line of createInterface({ input: process.stdin })) {
  const task = new Task(JSON.parse(line));
  const outcome = await ask(task).then(
    () => ({}),
    (error) => ({ error: `${error.message} ${error.code ?? error.responseBody ?? ""}`, error_type: typeNames(error) }),
  );
  console.log(JSON.stringify({ ...outcome, answers: task.answers, sent: task.sent }));
}
