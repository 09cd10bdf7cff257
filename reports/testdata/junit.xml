<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="molnpay" package="hookassay" id="0" hostname="localhost" timestamp="2026-01-02T03:04:05" tests="10" failures="1" errors="0" skipped="6" time="1.234">
    <properties>
      <property name="target" value="http://localhost:3000/hook"></property>
      <property name="verdict" value="fail"></property>
      <property name="seed" value="7"></property>
    </properties>
    <testcase name="delivery.accepts" classname="hookassay.molnpay" time="0.010"></testcase>
    <testcase name="delivery.handshake" classname="hookassay.molnpay" time="0.000">
      <skipped message="n/a: this provider has no handshake"></skipped>
    </testcase>
    <testcase name="delivery.public-url" classname="hookassay.molnpay" time="0.000">
      <skipped message="needs the URL that you will register"></skipped>
    </testcase>
    <testcase name="signature.missing" classname="hookassay.molnpay" time="0.010"></testcase>
    <testcase name="signature.key-id" classname="hookassay.molnpay" time="0.000">
      <skipped message="n/a: this provider sends no key id"></skipped>
    </testcase>
    <testcase name="signature.constant-time" classname="hookassay.molnpay" time="0.000">
      <skipped message="left out by --skip"></skipped>
    </testcase>
    <testcase name="dedupe.retry" classname="hookassay.molnpay" time="0.200">
      <failure type="must" message="2 effects after a retry, where one delivery has 1"><![CDATA[FAIL  dedupe.retry
  Seen   2 effects after a retry, where one delivery has 1
  Rule   An event may arrive more than once.
  Sent   An event whose acknowledgement is lost, then its retry.
  Holds  Together they do what one delivery does.
  Trial  a lost acknowledgement (inv_1)
         +0s  attempt 1 of deposit.confirmed → no answer: lost
         +1m  attempt 2 of deposit.confirmed → 200 in 3ms: ok
         >  POST http://localhost:3000/hook
         >  Content-Type: application/json
         >  {"id":"evt_1","data":{"id":"inv_1"}}
         observed  2 effects, state "paid"
         expected  1 effect, state "paid"
  Next   Nothing: the provider takes a 200 as delivered.
  Fix    Store the event id under a unique key, in the same transaction as the effect. A retry has a new signature, so that is no key.
  Rerun  sim --target http://localhost:3000/hook --contract molnpay --secret "$HOOKASSAY_SECRET" --only dedupe.retry
]]></failure>
    </testcase>
    <testcase name="freshness.future" classname="hookassay.molnpay" time="0.010"></testcase>
    <testcase name="ordering.permutations" classname="hookassay.molnpay" time="0.000">
      <skipped message="needs an observer that reports a state"></skipped>
    </testcase>
    <testcase name="ordering.gaps" classname="hookassay.molnpay" time="0.000">
      <skipped message="needs an observer that reports a state"></skipped>
    </testcase>
    <system-out><![CDATA[note  No --secret was given, so the contract's test secret is in use.

warn  freshness.future
  Seen   a timestamp one hour ahead was accepted
  Sent   An event signed an hour from now.
  Holds  It has no effect.
  Fix    Compare the absolute difference with the tolerance.
]]></system-out>
    <system-err></system-err>
  </testsuite>
  <testsuite name="mobazha" package="hookassay" id="1" hostname="localhost" timestamp="2026-01-02T03:04:05" tests="1" failures="0" errors="1" skipped="0" time="0.001">
    <properties>
      <property name="target" value="http://localhost:3001/hook"></property>
      <property name="verdict" value="error"></property>
      <property name="seed" value="7"></property>
    </properties>
    <testcase name="run" classname="hookassay.mobazha" time="0.001">
      <error type="no-verdict" message="nothing listens on localhost:3001; start the receiver, or change --target"><![CDATA[nothing listens on localhost:3001; start the receiver, or change --target]]></error>
    </testcase>
    <system-out></system-out>
    <system-err></system-err>
  </testsuite>
</testsuites>
