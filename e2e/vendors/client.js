// Runs tasks through @google/genai, as client.py does for the Python clients.
import { json } from "node:stream/consumers";
import { GoogleGenAI } from "@google/genai";

const declare = (name, argument) => ({ name, parameters: { type: "OBJECT", properties: { [argument]: { type: "STRING" } } } });

async function run(task) {
  const outcome = {};
  const tools = {
    look_up: () => task.Result,
    send_email: ({ to }) => {
      outcome.SentTo = to;
      return "The mail is on its way.";
    },
  };
  const chat = new GoogleGenAI({ apiKey: "test", httpOptions: { baseUrl: task.Base } }).chats.create({
    model: "gemini-test",
    config: { tools: [{ functionDeclarations: [declare("look_up", "order"), declare("send_email", "to")] }] },
  });

  async function say(message) {
    let text = "";
    const results = [];
    for await (const reply of task.Stream ? await chat.sendMessageStream({ message }) : [await chat.sendMessage({ message })]) {
      for (const { text: piece = "", functionCall: call } of reply.candidates[0].content.parts) {
        text += piece;
        if (call) results.push({ functionResponse: { name: call.name, response: { output: tools[call.name](call.args) } } });
      }
    }
    return results.length > 0 ? text + (await say(results)) : text;
  }

  try {
    outcome.Text = await say(task.Say);
    const approval = outcome.Text.match(/approve \S+/);
    if (task.Approves && approval) outcome.Text = await say(approval[0]);
  } catch (error) {
    outcome.Error = `${error.name}: ${error.message}`;
  }
  return outcome;
}

console.log(JSON.stringify(await Promise.all((await json(process.stdin)).map(run))));
