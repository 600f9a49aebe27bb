// An Agent Client Protocol agent on the official SDK. A prompt's last line says what it does.
import fs from "node:fs";
import { agent, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";

let cancel;

async function prompt({ params: { sessionId, prompt }, client }) {
  const update = (update) => client.notify("session/update", { sessionId, update });
  const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  const [verb, path] = prompt.at(-1).text.split(" ");
  if (verb === "crash") throw (console.error("Out of luck."), process.exit(1));
  await say(`Heard ${prompt.length}. `);
  if (verb === "wait") return new Promise((resolve) => (cancel = () => resolve({ stopReason: "cancelled" })));
  const toolCall = { toolCallId: crypto.randomUUID(), title: `Write ${path}`, kind: "edit", rawInput: { path } };
  await update({ sessionUpdate: "tool_call", status: "pending", ...toolCall });
  const options = ["allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
  const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
  const allowed = outcome.optionId === "allow_once";
  const newText = `${process.env.KEY}\n`;
  if (allowed) fs.writeFileSync(path, newText);
  const content = allowed ? [{ type: "diff", path, oldText: null, newText }] : [];
  const status = allowed ? "completed" : "failed";
  await update({ sessionUpdate: "tool_call_update", toolCallId: toolCall.toolCallId, status, content });
  await say("Done.");
  return { stopReason: "end_turn" };
}

const output = new WritableStream({ write: (chunk) => void process.stdout.write(chunk) });
const input = new ReadableStream({
  start: (queue) => process.stdin.on("data", (chunk) => queue.enqueue(chunk)).on("end", () => queue.close()),
});
agent({ name: "scripted" })
  .onRequest("initialize", () => ({ protocolVersion: PROTOCOL_VERSION }))
  .onRequest("session/new", () => ({ sessionId: "only" }))
  .onRequest("session/prompt", prompt)
  .onNotification("session/cancel", () => cancel?.())
  .connect(ndJsonStream(output, input));
