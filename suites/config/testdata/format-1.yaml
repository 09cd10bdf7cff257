# Every version must go on reading this file.
format: 1
target: http://127.0.0.1:${PORT:-3000}/hook
contract: molnpay
secret: ${WEBHOOK_SECRET}
partner_secret: 0123
set:
  livemode: false
header:
  X-Tenant: 1e3
payload: sample.json
observe: postgres://app:${DB_PASSWORD}@127.0.0.1/app
observe-query: |
  SELECT count(*) AS effects
  FROM shipments WHERE order_id = {resource}
setup: cmd:./new-order {resource} "${WEBHOOK_SECRET}" $$
fault-on: sql:SELECT '$${PORT}'
exec: node app.js --port ${PORT}
skip: [ordering.*, dedupe.late]
known-failures: known-failures.txt
settle: 3s
strict: true
junit: out/junit.xml
