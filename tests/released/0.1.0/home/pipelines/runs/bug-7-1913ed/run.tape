{"format":"dexterm.tape/1","holds":"pipeline","about":"BUG-7: Fix it","expects":"records","agent":null,"model":null,"slots":1,"approvals":false,"trader":"session","strategy":null,"caps":null,"book":null,"checkpoint":null}
{"kind":"plan","t":1798909035308,"rules":[{"step":"fix","type":"shell"},{"step":"gate","type":"approval"},{"step":"ship","type":"shell"}]}
{"kind":"start","t":1798909035319,"step":"fix"}
{"kind":"finish","t":1798909035350,"step":"fix"}
{"kind":"verdict","t":1798909035350,"step":"fix","goto":"gate"}
{"kind":"start","t":1798909035354,"step":"gate","message":"Go on?"}
{"kind":"seal","t":1798909035354,"sha256":"6cafab1e7bcb5c2d9da2c6b0665462d56503e6fde46f855c704cbafb12b677f3","final":true}
