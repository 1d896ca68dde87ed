// A client made from the .proto files alone. With BAYESOPT_TOKEN set: npm install && node client.js
const { randomUUID } = require("node:crypto");
const { join } = require("node:path");
const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const contract = loader.loadSync("bayesopt/v1/service.proto", {
  includeDirs: [join(__dirname, "../../proto")],
  longs: Number,
});
const { StudyService } = grpc.loadPackageDefinition(contract).bayesopt.v1;
const service = new StudyService(process.env.BAYESOPT_URL ?? "localhost:50051", grpc.credentials.createInsecure());
const metadata = new grpc.Metadata();
metadata.set("authorization", `Bearer ${process.env.BAYESOPT_TOKEN}`);

const call = (name, request) =>
  promisify(service[name]).call(service, { requestId: randomUUID(), ...request }, metadata);

async function main() {
  const parameters = ["x", "y"].map((name) => ({ name, floatRange: { low: -5, high: 5 } }));
  const { study } = await call("CreateStudy", {
    name: "from-node",
    definition: { parameters, minimize: ["loss"], seed: 0 },
  });
  for (let round = 0; round < 25; round++) {
    const [{ number, params }] = (await call("Ask", { study: study.id })).trials;
    const loss = (params.x.real - 1) ** 2 + (params.y.real + 2) ** 2;
    await call("Tell", { study: study.id, trial: number, result: { metrics: { loss } } });
  }
  const { trial } = await call("GetBest", { study: study.id });
  console.log(trial.params, trial.metrics);
}

main();
