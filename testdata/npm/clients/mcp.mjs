// Dispatches a card and reads the rollup with the official MCP client, over
// streamable HTTP and then through `drover mcp`, whose path is the argument.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { DROVER_SERVER, DROVER_TOKEN } = process.env;
const transports = {
  http: new StreamableHTTPClientTransport(new URL("/mcp", DROVER_SERVER), { requestInit: { headers: { Authorization: `Bearer ${DROVER_TOKEN}` } } }),
  stdio: new StdioClientTransport({ command: process.argv[2], args: ["mcp"], env: process.env }),
};

for (const [name, transport] of Object.entries(transports)) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const call = (tool, input) => client.callTool({ name: tool, arguments: input });

  const readOnly = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool.annotations.readOnlyHint ?? false]));
  assert.deepEqual([readOnly.rollup, readOnly.dispatch, readOnly.pause], [true, false, undefined]);

  const before = (await call("rollup", {})).structuredContent.totals.lanes.backlog;
  const work = { repo: "acme/app", title: `By MCP over ${name}`, spec: 'Say "hi". '.repeat(6000), idempotency_key: name };
  const { card } = (await call("dispatch", work)).structuredContent;
  assert.equal((await call("dispatch", work)).structuredContent.card, card);
  assert.equal((await call("rollup", {})).structuredContent.totals.lanes.backlog, before + 1);

  const long = await call("get_card", { card });
  assert.ok(long.structuredContent.abridged && long.content[0].text.length <= 65536);
  const mistyped = await call("dispatch", { repo: "acme/app", title: "Never", idempotencyKey: "x" });
  assert.ok(mistyped.isError);
  assert.match(mistyped.content[0].text, /idempotencyKey/);
  await client.close();
}
