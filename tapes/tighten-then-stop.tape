{"format":"dexterm.tape/1","holds":"run","about":"A fictional market, with scripted replies.","expects":"records","agent":"scripted","model":null,"slots":1,"approvals":false,"trader":"session","strategy":{"name":"custom","notes":"","bankroll_sol":"10","size_pct":3,"entry":{"min_age_s":null,"max_age_s":null,"min_market_cap_sol":null,"max_market_cap_sol":null,"min_liquidity_sol":null,"min_momentum_pct":null,"max_momentum_pct":null,"min_buy_ratio":null,"min_holders":null,"max_creator_sells":null,"max_creator_pct":null,"max_top10_pct":null,"max_authorities":null,"venue":"any","unknown":"refuse","window_s":60},"prefer":{"min_age_s":null,"max_age_s":null,"min_market_cap_sol":null,"max_market_cap_sol":null,"min_liquidity_sol":null,"min_momentum_pct":null,"max_momentum_pct":null,"min_buy_ratio":null,"min_holders":null,"max_creator_sells":null,"max_creator_pct":null,"max_top10_pct":null,"max_authorities":null},"caps":{"max_trade_sol":"0.5","max_coin_sol":"1","max_exposure_sol":"3","max_positions":5,"max_entries_per_day":50,"max_daily_loss_sol":"2","max_drawdown_pct":30,"max_loss_streak":8,"max_impact_pct":5},"exits":{"take_profit":[{"gain_pct":50,"sell_pct":50},{"gain_pct":100,"sell_pct":50}],"trail_pct":25,"trail_after_pct":20,"stop_pct":25,"time_stop_s":900,"liquidity_drop_pct":40,"creator_sell":true},"decision":{"window_s":20,"ask_again_s":20,"max_waits":2,"review_s":60,"approval_s":60},"fills":{"latency_ms":800,"max_slippage_pct":15,"network_fee_lamports":105000,"min_trade_sol":"0.01"}},"caps":{"max_trade_sol":"1","max_sessions_per_day":200,"max_turns_per_day":1000,"max_usd_per_day":5.0,"max_plan_pct":90},"book":{"cash_lamports":10000000000,"peak_lamports":0,"realised_lamports":0,"fee_lamports":0,"positions":{},"today":{"number":-1,"opening_lamports":0,"entries":0,"sessions":0,"turns":0,"loss_streak":0,"halt":null},"mandate":null,"mandate_spent_lamports":0},"checkpoint":null}
{"kind":"listing","t":1767268800000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","name":"Otter"}
{"kind":"day","t":1767268800000,"equity_lamports":10000000000}
{"kind":"trade","t":1767268800000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","sol":40118574251,"tokens":802371485053400}
{"kind":"ask","t":1767268800000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","phase":"candidate","ordinal":1,"deadline_ms":1767268820000,"card":"<untrusted kind=\"name\">Otter</untrusted>\ncap 50: strong","opens_session":true}
{"kind":"reply","t":1767268801000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","phase":"candidate","ordinal":1,"latency_ms":1000,"cost_usd":0.0,"text":"A scripted reply.\nDECISION {\"action\": \"enter\", \"size_pct\": 3}"}
{"kind":"decision","t":1767268801000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","action":"enter"}
{"kind":"clamp","t":1767268801000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","order":"1767268801000-3","asked":300000000,"lamports":300000000}
{"kind":"tick","t":1767268801800}
{"kind":"fill","t":1767268801800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","order":"1767268801000-3","side":"buy","lamports":300000000,"units":5880436970763,"fee_lamports":3807408,"reason":"enter","by":"session","pool":{"sol":40118574251,"tokens":802371485053400,"fee_bps":95,"creator_fee_bps":30},"name":"Otter"}
{"kind":"tick","t":1767268820001}
{"kind":"tick","t":1767268860000}
{"kind":"tick","t":1767268861800}
{"kind":"ask","t":1767268861800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","phase":"position","ordinal":1,"deadline_ms":1767268881800,"card":"<untrusted kind=\"name\">Otter</untrusted>\nheld 60s gain +0% fall 0%: steady"}
{"kind":"reply","t":1767268862800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","phase":"position","ordinal":1,"latency_ms":1000,"cost_usd":0.0,"text":"A scripted reply.\nDECISION {\"action\": \"exit\", \"sell_pct\": 50}"}
{"kind":"decision","t":1767268862800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","action":"exit"}
{"kind":"tick","t":1767268863600}
{"kind":"fill","t":1767268863600,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","order":"1767268862800-10","side":"sell","lamports":146677964,"units":2940218485381,"fee_lamports":1963013,"reason":"exit","by":"session","pool":{"sol":40118574251,"tokens":802371485053400,"fee_bps":95,"creator_fee_bps":30},"profit_lamports":-3322035}
{"kind":"tick","t":1767268881801}
{"kind":"tick","t":1767268920000}
{"kind":"tick","t":1767268921800}
{"kind":"ask","t":1767268921800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","phase":"position","ordinal":2,"deadline_ms":1767268941800,"card":"<untrusted kind=\"name\">Otter</untrusted>\nheld 120s gain +0% fall 0%: steady"}
{"kind":"reply","t":1767268922800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","phase":"position","ordinal":2,"latency_ms":1000,"cost_usd":0.0,"text":"A scripted reply.\nDECISION {\"action\": \"tighten\"}"}
{"kind":"decision","t":1767268922800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","action":"tighten","stop_price":0.00004374999999817884}
{"kind":"trade","t":1767268930000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","sol":37204435219,"tokens":865219423719697}
{"kind":"tick","t":1767268930800}
{"kind":"fill","t":1767268930800,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","order":"1767268930000-15","side":"sell","lamports":125169739,"units":2940218485382,"fee_lamports":1690757,"reason":"stop","by":"session","pool":{"sol":37204435219,"tokens":865219423719697,"fee_bps":95,"creator_fee_bps":30},"profit_lamports":-24830262}
{"kind":"trade","t":1767268940000,"mint":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA","sol":37204435219,"tokens":865219423719697}
{"kind":"end","t":1767268940000}
{"kind":"book","t":1767268940000,"cash_lamports":9971847703,"equity_lamports":9971847703,"realised_lamports":-28152297,"unrealised_lamports":0,"fee_lamports":7461178,"positions":0}
{"kind":"seal","t":1767268940000,"sha256":"78afd0e876521208d4c9881027a4ad00dc255d9a2aeac495884e7583dc3dc4df","final":true}
