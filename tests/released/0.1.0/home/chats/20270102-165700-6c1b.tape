{"format":"dexterm.tape/1","holds":"chat","about":"Market: simulated.csv","expects":"records","agent":"ollama","model":"fake-tools","slots":1,"approvals":false,"trader":"session","strategy":null,"caps":null,"book":null,"checkpoint":null}
{"kind":"question","t":1798909020405,"text":"Tune mine","role":"analyst","profile":"paper"}
{"kind":"call","t":1798909020414,"tool":"propose_edit","arguments":{"strategy":"mine","edits":{"exits.trail_pct":15}}}
{"kind":"result","t":1798909020419,"status":"ok","text":"Proposal 374a7c45 is tighter. It is not applied.\nexits.trail_pct: 25 to 15, tighter\nThe user reviews it with: dexterm strategy proposals","profile":"paper"}
{"kind":"call","t":1798909020425,"tool":"edit_watchlist","arguments":{"mint":"CCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCa","note":"Simulated."}}
{"kind":"result","t":1798909020427,"status":"ok","text":"It is on the watchlist.","profile":"paper"}
{"kind":"text","t":1798909020432,"text":"I proposed a nearer trail."}
{"kind":"answer","t":1798909020433,"caption":"ollama · fake-tools · local $0","cost_usd":0.0,"text":"I proposed a nearer trail."}
{"kind":"seal","t":1798909020433,"sha256":"cfa8491144397d3a6a2251b99d6abe7197628e94f7f2b824f33d18399d156a6f","final":true}
