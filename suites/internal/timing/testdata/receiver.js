// A MoneyLanded receiver that only verifies. Usage: node receiver.js safe|loop SECRET
const crypto = require("node:crypto");
const http = require("node:http");

const [kind, secret] = process.argv.slice(2);

/** @type {Record<string, (expected: string, given: string) => boolean>} */
const comparisons = {
  safe: (expected, given) => crypto.timingSafeEqual(Buffer.from(expected), Buffer.from(given)),
  loop: (expected, given) => {
    for (let i = 0; i < expected.length; i++) {
      if (expected[i] !== given[i]) return false;
    }
    return true;
  },
};

const server = http.createServer((request, response) => {
  /** @type {Buffer[]} */
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const header = /^t=(\d+),v1=([0-9a-f]{64})$/.exec(request.headers["x-ml-signature"] ?? "");
    const sign = () => crypto.createHmac("sha256", secret).update(`${header[1]}.`).update(Buffer.concat(chunks)).digest("hex");
    response.statusCode = header && comparisons[kind](sign(), header[2]) ? 200 : 401;
    response.end();
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
