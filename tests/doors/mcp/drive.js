// Uses every tool and the resource through the TypeScript SDK, which checks each result against its schema.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, token, protocol] = process.argv.slice(2);
const mode = protocol === "2025-11-25" ? "legacy" : { pin: protocol };
const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
const requestInit = { headers: { authorization: `Bearer ${token}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));

const { tools } = await client.listTools();
const results = {};
async function call(name, values) {
  results[name] = (await client.callTool({ name, arguments: values })).structuredContent;
  return results[name];
}

const { job_id } = await call("decide", { task: "Keep this lead?", optionA: "keep", optionB: "drop" });
await call("answer", { task: "What is the capital of France?", category: "written" });
await call("record", { confidence: 0.7 });
await call("report_action", { job_id, taken: "approved" });
await call("report_outcome", { job_id, best: "keep" });
await call("get_result", { job_id });
await call("bin_table", {});

const seen = {
  protocol: client.getNegotiatedProtocolVersion(),
  tools: tools.map(({ name }) => name),
  results,
  refusal: await client.callTool({ name: "record", arguments: { confidence: 0.7, categroy: "x" } }),
  resource: (await client.readResource({ uri: "hitrate://bins" })).contents[0].text,
};
console.log(JSON.stringify(seen));
await client.close();
