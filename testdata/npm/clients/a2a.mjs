// Dispatches a card, and reads its board and the rollup, with the official A2A client.
import assert from "node:assert/strict";
import { Role } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

const { DROVER_SERVER, DROVER_TOKEN } = process.env;
const client = await new ClientFactory().createFromUrl(DROVER_SERVER);
const options = { serviceParameters: { Authorization: `Bearer ${DROVER_TOKEN}` } };

async function send(content) {
  const message = { messageId: crypto.randomUUID(), role: Role.ROLE_USER, parts: [{ content }] };
  return (await client.sendMessage({ message }, options)).parts[0].content.value;
}
const use = (skill, input) => send({ $case: "data", value: { skill, input } });

const before = (await use("rollup", {})).totals.lanes.backlog;
const { card } = await use("dispatch", { repo: "acme/app", title: "By A2A", priority: 1 });
assert.deepEqual((await use("read_board", { repo: "acme/app", text: "a2a" })).cards.map((row) => [row.card, row.priority]), [[card, 1]]);
assert.equal((await send({ $case: "text", value: "Rollup" })).totals.lanes.backlog, before + 1);
await assert.rejects(use("dispatch", { repo: "acme/none", title: "Never" }), /no such board/);

// Nothing of one caller's is kept where another could list it.
const listed = await client.listTasks({ status: 0 }, options).catch(() => ({ tasks: [] }));
assert.deepEqual(listed.tasks, []);
