// The baseline of cmd/speed: Probot with an empty handler and no log of requests.
import { createServer } from "node:http";
import { Probot, createNodeMiddleware } from "probot";

const probot = new Probot({
  appId: process.env.APP_ID,
  privateKey: process.env.PRIVATE_KEY,
  secret: process.env.WEBHOOK_SECRET,
  baseUrl: process.env.GITHUB_API,
  logLevel: "error",
});

/** @param {Probot} app */
const empty = (app) => app.on("issues", async () => {});

const server = createServer(await createNodeMiddleware(empty, { probot, webhooksPath: "/webhook" }));
server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () => {
  console.log(`msg=serving url=http://127.0.0.1:${server.address().port}`);
});
