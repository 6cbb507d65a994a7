interactions:
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/
  response:
    body:
      string: Ollama is running
    headers:
      Content-Length:
      - '17'
      Content-Type:
      - text/plain; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: HEAD
    uri: http://127.0.0.1:11434/
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '17'
      Content-Type:
      - text/plain; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - HEAD, GET
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/version
  response:
    body:
      string: '{"version":"0.24.0"}'
    headers:
      Content-Length:
      - '20'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: HEAD
    uri: http://127.0.0.1:11434/api/version
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '20'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/status
  response:
    body:
      string: '{"cloud":{"disabled":true,"source":"env"}}'
    headers:
      Content-Length:
      - '42'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/tags
  response:
    body:
      string: '{"models":[{"name":"fake-caller:latest","model":"fake-caller:latest","modified_at":"2027-01-02T05:03:28.68605048Z","size":386602386,"digest":"a2fc65202bdd5391f5887ca70fe1f225cfc3d20aab9fe85cccbe979af0d36d0d","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"361.82M","quantization_level":"Q8_0"}},{"name":"fake-plain:latest","model":"fake-plain:latest","modified_at":"2027-01-02T05:03:28.546050487Z","size":386601951,"digest":"4022e81607ab37a1ab98e7ccfa4eec93a384ec661fde3971f3d6dedb587cc17c","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"361.82M","quantization_level":"Q8_0"}},{"name":"fake-thinking:latest","model":"fake-thinking:latest","modified_at":"2027-01-02T05:03:28.619188541Z","size":386602658,"digest":"3b0a62f0b39f03c941eaf4d6c486be5974a3b802342c850e0377e540f1dafc04","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"361.82M","quantization_level":"Q8_0"}},{"name":"fake-tools:latest","model":"fake-tools:latest","modified_at":"2027-01-02T05:03:28.542050487Z","size":386602632,"digest":"7028f34ae2753393a900c5c4cc7779d81c4cb0f7b46358b4b6cf91a4647cfbd2","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"361.82M","quantization_level":"Q8_0"}}]}'
    headers:
      Content-Length:
      - '1363'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: HEAD
    uri: http://127.0.0.1:11434/api/tags
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '1363'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/tags
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - HEAD, GET
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/tags/
  response:
    body:
      string: '<a href="/api/tags">Moved Permanently</a>.


        '
    headers:
      Content-Length:
      - '44'
      Content-Type:
      - text/html; charset=utf-8
      Location:
      - /api/tags
    status:
      code: 301
      message: Moved Permanently
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/API/tags
  response:
    body:
      string: 404 page not found
    headers:
      Content-Length:
      - '18'
      Content-Type:
      - text/plain
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: HEAD
    uri: http://127.0.0.1:11434/api/ps
  response:
    body:
      string: ''
    headers:
      Allow:
      - GET
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - POST
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: OPTIONS
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - POST
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat/
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '0'
      Location:
      - /api/chat
    status:
      code: 307
      message: Temporary Redirect
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/chat/
  response:
    body:
      string: 404 page not found
    headers:
      Content-Length:
      - '18'
      Content-Type:
      - text/plain
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/nope
  response:
    body:
      string: 404 page not found
    headers:
      Content-Length:
      - '18'
      Content-Type:
      - text/plain
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: PUT
    uri: http://127.0.0.1:11434/nope
  response:
    body:
      string: 404 page not found
    headers:
      Content-Length:
      - '18'
      Content-Type:
      - text/plain
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/v1/models
  response:
    body:
      string: '{"object":"list","data":[{"id":"fake-caller:latest","object":"model","created":1798866208,"owned_by":"library"},{"id":"fake-plain:latest","object":"model","created":1798866208,"owned_by":"library"},{"id":"fake-thinking:latest","object":"model","created":1798866208,"owned_by":"library"},{"id":"fake-tools:latest","object":"model","created":1798866208,"owned_by":"library"}]}

        '
    headers:
      Content-Length:
      - '375'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/v1/models/fake-tools
  response:
    body:
      string: '{"id":"fake-tools","object":"model","created":1798866208,"owned_by":"library"}

        '
    headers:
      Content-Length:
      - '79'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/v1/models/nope
  response:
    body:
      string: '{"error":{"message":"model ''nope'' not found","type":"not_found_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '97'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/v1/models/a%20b
  response:
    body:
      string: '{"error":{"message":"invalid model name","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/v1/models/a/b
  response:
    body:
      string: 404 page not found
    headers:
      Content-Length:
      - '18'
      Content-Type:
      - text/plain
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/v1/models/x:cloud
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model details are unavailable"}'
    headers:
      Content-Length:
      - '74'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: null
    headers: {}
    method: DELETE
    uri: http://127.0.0.1:11434/v1/models/a
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - GET
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages/count_tokens
  response:
    body:
      string: 404 page not found
    headers:
      Content-Length:
      - '18'
      Content-Type:
      - text/plain
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/delete
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - DELETE
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: DELETE
    uri: http://127.0.0.1:11434/api/delete
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/pull
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/push
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/copy
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/create
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/blobs/x
  response:
    body:
      string: '{"error":"invalid digest format"}'
    headers:
      Content-Length:
      - '33'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: HEAD
    uri: http://127.0.0.1:11434/api/blobs/sha256:0000000000000000000000000000000000000000000000000000000000000000
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '102'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: null
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/blobs/sha256:0000000000000000000000000000000000000000000000000000000000000000
  response:
    body:
      string: '{"error":"digest mismatch, expected \"sha256:0000000000000000000000000000000000000000000000000000000000000000\",
        got \"sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855\""}'
    headers:
      Content-Length:
      - '194'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/me
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - POST
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/v1/images/generations
  response:
    body:
      string: 405 method not allowed
    headers:
      Allow:
      - POST
      Content-Length:
      - '22'
      Content-Type:
      - text/plain
    status:
      code: 405
      message: Method Not Allowed
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:30.866213949Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":2001322346,"load_duration":1408812797,"prompt_eval_count":10,"prompt_eval_duration":462579634,"eval_count":2,"eval_duration":127552612}'
    headers:
      Content-Length:
      - '305'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:31.172194597Z","message":{"role":"assistant","content":"Hello"},"done":false}

        {"model":"fake-tools","created_at":"2027-01-02T05:03:31.32227762Z","message":{"role":"assistant","content":"!"},"done":false}

        {"model":"fake-tools","created_at":"2027-01-02T05:03:31.322477217Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"length","total_duration":452781333,"load_duration":76170336,"prompt_eval_count":10,"prompt_eval_duration":218509878,"eval_count":2,"eval_duration":155644372}

        '
    headers:
      Content-Type:
      - application/x-ndjson
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": null}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:31.509751299Z","message":{"role":"assistant","content":"Hello"},"done":false}

        {"model":"fake-tools","created_at":"2027-01-02T05:03:31.617803507Z","message":{"role":"assistant","content":"!"},"done":false}

        {"model":"fake-tools","created_at":"2027-01-02T05:03:31.617817437Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"length","total_duration":292098177,"load_duration":80586681,"prompt_eval_count":10,"prompt_eval_duration":98259589,"eval_count":2,"eval_duration":107466518}

        '
    headers:
      Content-Type:
      - application/x-ndjson
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [], "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:31.709312592Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"load"}'
    headers:
      Content-Length:
      - '145'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [], "options": {"temperature": 0, "num_predict":
      2}, "stream": true, "keep_alive": "10m"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:31.804173579Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"load"}'
    headers:
      Content-Length:
      - '145'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "logprobs":
      true, "top_logprobs": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:34.124050481Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","logprobs":[{"token":"Hello","logprob":-0.03796767070889473,"bytes":[72,101,108,108,111],"top_logprobs":[{"token":"Hello","logprob":-0.03796767070889473,"bytes":[72,101,108,108,111]},{"token":"Hi","logprob":-3.7775115966796875,"bytes":[72,105]}]},{"token":"!","logprob":-0.20203492045402527,"bytes":[33],"top_logprobs":[{"token":"!","logprob":-0.20203492045402527,"bytes":[33]},{"token":"\u003c|im_end|\u003e","logprob":-2.540665626525879,"bytes":[60,124,105,109,95,101,110,100,124,62]}]}],"total_duration":2315669082,"load_duration":86509685,"prompt_eval_count":10,"prompt_eval_duration":1925767052,"eval_count":2,"eval_duration":261794721}'
    headers:
      Content-Length:
      - '794'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": true, "logprobs":
      true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:34.709659773Z","message":{"role":"assistant","content":"Hello"},"done":false,"logprobs":[{"token":"Hello","logprob":-0.03796767070889473,"bytes":[72,101,108,108,111]}]}

        {"model":"fake-tools","created_at":"2027-01-02T05:03:35.427084558Z","message":{"role":"assistant","content":"!"},"done":false,"logprobs":[{"token":"!","logprob":-0.20203492045402527,"bytes":[33]}]}

        {"model":"fake-tools","created_at":"2027-01-02T05:03:35.427092991Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"length","total_duration":1297346460,"load_duration":64004912,"prompt_eval_count":10,"prompt_eval_duration":506558151,"eval_count":2,"eval_duration":716346456}

        '
    headers:
      Content-Type:
      - application/x-ndjson
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "_debug_render_only":
      true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:35.523752061Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|im_start|\u003euser\nHi\u003c|im_end|\u003e\n\u003c|im_start|\u003eassistant\n"}}'
    headers:
      Content-Length:
      - '240'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 40}, "stream": false, "format":
      {"type": "object", "properties": {"a": {"const": "yes"}}, "required": ["a"]}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:45.940605458Z","message":{"role":"assistant","content":"{\n  \"a\":
        \"yes\"\n}"},"done":true,"done_reason":"stop","total_duration":10413479979,"load_duration":111917426,"prompt_eval_count":10,"prompt_eval_duration":802886861,"eval_count":12,"eval_duration":9353379252}'
    headers:
      Content-Length:
      - '321'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      "json"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:48.935513809Z","message":{"role":"assistant","content":"{\n
        "},"done":true,"done_reason":"length","total_duration":2985332031,"load_duration":104131458,"prompt_eval_count":10,"prompt_eval_duration":2617426693,"eval_count":2,"eval_duration":242535957}'
    headers:
      Content-Length:
      - '303'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      ""}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:49.739253232Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":791584085,"load_duration":130454181,"prompt_eval_count":10,"prompt_eval_duration":136758474,"eval_count":2,"eval_duration":507723212}'
    headers:
      Content-Length:
      - '303'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      {}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:50.246309522Z","message":{"role":"assistant","content":"{\n
        "},"done":true,"done_reason":"length","total_duration":500478495,"load_duration":111560628,"prompt_eval_count":10,"prompt_eval_duration":220609500,"eval_count":2,"eval_duration":132255530}'
    headers:
      Content-Length:
      - '301'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-thinking","created_at":"2027-01-02T05:03:50.526369525Z","message":{"role":"assistant","content":"","thinking":"Hello!"},"done":true,"done_reason":"length","total_duration":275219769,"load_duration":80491805,"prompt_eval_count":10,"prompt_eval_duration":68537596,"eval_count":2,"eval_duration":121235215}'
    headers:
      Content-Length:
      - '318'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-thinking","created_at":"2027-01-02T05:03:51.158183877Z","message":{"role":"assistant","content":"","thinking":"Hello"},"done":false}

        {"model":"fake-thinking","created_at":"2027-01-02T05:03:51.382290512Z","message":{"role":"assistant","content":"","thinking":"!"},"done":false}

        {"model":"fake-thinking","created_at":"2027-01-02T05:03:51.382646514Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"length","total_duration":848971277,"load_duration":68130269,"prompt_eval_count":10,"prompt_eval_duration":546976201,"eval_count":2,"eval_duration":223963642}

        '
    headers:
      Content-Type:
      - application/x-ndjson
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "think": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-thinking","created_at":"2027-01-02T05:03:53.015049905Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":1630132843,"load_duration":76980525,"prompt_eval_count":10,"prompt_eval_duration":1460311462,"eval_count":2,"eval_duration":80640697}'
    headers:
      Content-Length:
      - '306'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "think": "high"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-thinking","created_at":"2027-01-02T05:03:53.327832108Z","message":{"role":"assistant","content":"","thinking":"Hello!"},"done":true,"done_reason":"length","total_duration":303207795,"load_duration":106461038,"prompt_eval_count":10,"prompt_eval_duration":121848460,"eval_count":2,"eval_duration":73151611}'
    headers:
      Content-Length:
      - '319'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "think": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:03:54.216447835Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":881956359,"load_duration":93951510,"prompt_eval_count":10,"prompt_eval_duration":708910649,"eval_count":2,"eval_duration":76678915}'
    headers:
      Content-Length:
      - '301'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 60}, "stream": false, "tools":
      [{"type": "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object"}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-caller","created_at":"2027-01-02T05:04:02.71801491Z","message":{"role":"assistant","content":"","tool_calls":[{"id":"call_9suu7pdm","function":{"index":0,"name":"get","arguments":{"a":"b"}}}]},"done":true,"done_reason":"stop","total_duration":8493477908,"load_duration":88694119,"prompt_eval_count":112,"prompt_eval_duration":2664863150,"eval_count":22,"eval_duration":5719100820}'
    headers:
      Content-Length:
      - '395'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 60}, "stream": true, "tools": [{"type":
      "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object"}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-caller","created_at":"2027-01-02T05:04:07.004508237Z","message":{"role":"assistant","content":"","tool_calls":[{"id":"call_3sbdha8y","function":{"index":0,"name":"get","arguments":{"a":"b"}}}]},"done":false}

        {"model":"fake-caller","created_at":"2027-01-02T05:04:07.142041282Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":4421698248,"load_duration":83915060,"prompt_eval_count":112,"prompt_eval_duration":221245730,"eval_count":22,"eval_duration":4103783041}

        '
    headers:
      Content-Type:
      - application/x-ndjson
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 60}, "stream": false, "tools":
      [{"function": {"name": "other"}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-caller","created_at":"2027-01-02T05:04:20.813304875Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":13667653595,"load_duration":55634181,"prompt_eval_count":112,"prompt_eval_duration":1040125312,"eval_count":22,"eval_duration":12552392904}'
    headers:
      Content-Length:
      - '302'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 60}, "stream": false, "tools":
      [{"function": {"name": "ge"}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-caller","created_at":"2027-01-02T05:04:26.347183102Z","message":{"role":"assistant","content":"","tool_calls":[{"id":"call_3bjasyh1","function":{"index":0,"name":"ge","arguments":{"a":"b"}}}]},"done":true,"done_reason":"stop","total_duration":5529434997,"load_duration":52121810,"prompt_eval_count":112,"prompt_eval_duration":235645054,"eval_count":22,"eval_duration":5220648241}'
    headers:
      Content-Length:
      - '394'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 60}, "stream": false, "tools":
      [{"type": "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object"}}}], "format": {"type": "object", "properties": {"a": {"const":
      "yes"}}, "required": ["a"]}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-caller","created_at":"2027-01-02T05:04:31.19024047Z","message":{"role":"assistant","content":"{\n  \"a\":
        \"yes\"\n}"},"done":true,"done_reason":"stop","total_duration":4837728243,"load_duration":66698738,"prompt_eval_count":112,"prompt_eval_duration":627851448,"eval_count":12,"eval_duration":4038182399}'
    headers:
      Content-Length:
      - '320'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 60}, "stream": false, "think":
      false, "format": {"type": "object", "properties": {"a": {"const": "yes"}}, "required":
      ["a"]}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-thinking","created_at":"2027-01-02T05:04:33.035855005Z","message":{"role":"assistant","content":"Hello!
        How can I help you today?"},"done":true,"done_reason":"stop","total_duration":1842965802,"load_duration":40244015,"prompt_eval_count":10,"prompt_eval_duration":421070944,"eval_count":10,"eval_duration":1354312271}'
    headers:
      Content-Length:
      - '332'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "FAKE-tools:LATEST", "messages": [{"role": "user", "content":
      "Hi"}], "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"FAKE-tools:LATEST","created_at":"2027-01-02T05:04:33.538042173Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":498638192,"load_duration":78271011,"prompt_eval_count":10,"prompt_eval_duration":242078448,"eval_count":2,"eval_duration":176342866}'
    headers:
      Content-Length:
      - '309'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "library/fake-tools", "messages": [{"role": "user", "content":
      "Hi"}], "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"library/fake-tools","created_at":"2027-01-02T05:04:34.179816504Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":636319471,"load_duration":84599040,"prompt_eval_count":10,"prompt_eval_duration":436116684,"eval_count":2,"eval_duration":110118376}'
    headers:
      Content-Length:
      - '310'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools:local", "messages": [{"role": "user", "content":
      "Hi"}], "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools:local","created_at":"2027-01-02T05:04:34.465582585Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":282810360,"load_duration":80387683,"prompt_eval_count":10,"prompt_eval_duration":123260447,"eval_count":2,"eval_duration":73143960}'
    headers:
      Content-Length:
      - '307'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools:7b", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model ''fake-tools:7b'' not found"}'
    headers:
      Content-Length:
      - '43'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "nope:local", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model ''nope:local'' not found"}'
    headers:
      Content-Length:
      - '40'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "x:cloud:local", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"use either :local or :cloud, not both: \"x:cloud:local\""}'
    headers:
      Content-Length:
      - '68'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "a/b/c/d", "messages": [{"role": "user", "content": "Hi"}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": " ", "messages": [{"role": "user", "content": "Hi"}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model is required"}'
    headers:
      Content-Length:
      - '29'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:120b-cloud", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: '{"model": "nope", "messages": [], "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "keep_alive": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model ''nope'' not found"}'
    headers:
      Content-Length:
      - '34'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "fake-tools", "messages": "x", "options": {"temperature": 0,
      "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field ChatRequest.messages
        of type []api.Message"}'
    headers:
      Content-Length:
      - '105'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": ["x"], "options": {"temperature": 0,
      "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field ChatRequest.messages
        of type api.Alias"}'
    headers:
      Content-Length:
      - '101'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": 1}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ChatRequest.messages.content
        of type string"}'
    headers:
      Content-Length:
      - '106'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": []}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal array into Go struct field ChatRequest.messages.content
        of type string"}'
    headers:
      Content-Length:
      - '105'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "bad", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:35.302066094Z","message":{"role":"assistant","content":"To
        find"},"done":true,"done_reason":"length","total_duration":798087635,"load_duration":80375691,"prompt_eval_count":4,"prompt_eval_duration":503928796,"eval_count":2,"eval_duration":203680622}'
    headers:
      Content-Length:
      - '302'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "images": ["!!"]}], "options": {"temperature": 0, "num_predict": 2}, "stream":
      false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"illegal base64 data at input byte 0"}'
    headers:
      Content-Length:
      - '47'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "images": "x"}], "options": {"temperature": 0, "num_predict": 2}, "stream":
      false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field ChatRequest.messages.images
        of type []api.ImageData"}'
    headers:
      Content-Length:
      - '114'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "images": [1]}], "options": {"temperature": 0, "num_predict": 2}, "stream":
      false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ChatRequest.messages.images
        of type api.ImageData"}'
    headers:
      Content-Length:
      - '112'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "images": ["aGk="]}], "options": {"temperature": 0, "num_predict": 2}, "stream":
      false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:36.085069813Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":750098186,"load_duration":78573425,"prompt_eval_count":15,"prompt_eval_duration":439105681,"eval_count":2,"eval_duration":226393625}'
    headers:
      Content-Length:
      - '302'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "tool_calls": [{"function": {"name": "a", "arguments": "{}"}}]}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"Value looks like object, but can''t find closing ''}'' symbol"}'
    headers:
      Content-Length:
      - '70'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "tool_calls": [{"function": {"name": 1}}]}], "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ChatRequest.messages.tool_calls.function.name
        of type string"}'
    headers:
      Content-Length:
      - '123'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": "yes"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field ChatRequest.stream
        of type bool"}'
    headers:
      Content-Length:
      - '94'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "truncate":
      1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ChatRequest.truncate
        of type bool"}'
    headers:
      Content-Length:
      - '96'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      "xml"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid format: \"\\\"xml\\\"\"; expected \"json\" or a valid
        JSON Schema object"}'
    headers:
      Content-Length:
      - '92'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid format: \"1\"; expected \"json\" or a valid JSON
        Schema object"}'
    headers:
      Content-Length:
      - '82'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      {"type": "bad"}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid JSON schema in format"}'
    headers:
      Content-Length:
      - '41'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      {"$ref": "#/x"}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid JSON schema in format"}'
    headers:
      Content-Length:
      - '41'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      {"type": "string", "pattern": "a"}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid JSON schema in format"}'
    headers:
      Content-Length:
      - '41'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "keep_alive":
      "-1"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"time: missing unit in duration \"-1\""}'
    headers:
      Content-Length:
      - '49'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "keep_alive":
      "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"time: invalid duration \"x\""}'
    headers:
      Content-Length:
      - '40'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "keep_alive":
      "5x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"time: unknown unit \"x\" in duration \"5x\""}'
    headers:
      Content-Length:
      - '55'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "keep_alive":
      true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"Unsupported type: ''bool''"}'
    headers:
      Content-Length:
      - '36'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "think": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"\"fake-tools\" does not support thinking"}'
    headers:
      Content-Length:
      - '52'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "think": "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid think value: \"x\" (must be \"high\", \"medium\",
        \"low\", \"max\", true, or false)"}'
    headers:
      Content-Length:
      - '103'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "think": 1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"think must be a boolean or string (\"high\", \"medium\",
        \"low\", \"max\", true, or false)"}'
    headers:
      Content-Length:
      - '102'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-plain", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": [{"type":
      "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object"}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"registry.ollama.ai/library/fake-plain:latest does not support
        tools"}'
    headers:
      Content-Length:
      - '79'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": {}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal object into Go struct field ChatRequest.tools
        of type api.Tools"}'
    headers:
      Content-Length:
      - '98'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": ["x"]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field ChatRequest.tools
        of type api.Tool"}'
    headers:
      Content-Length:
      - '97'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": [{"function":
      "x"}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field Tool.tools.function
        of type api.ToolFunction"}'
    headers:
      Content-Length:
      - '107'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": [{"type":
      "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object", "required": "a"}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field ToolFunctionParameters.tools.function.parameters.required
        of type []string"}'
    headers:
      Content-Length:
      - '137'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": [{"type":
      "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object", "properties": []}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"Value looks like object, but can''t find closing ''}'' symbol"}'
    headers:
      Content-Length:
      - '70'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": [{"type":
      "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object", "properties": {"a": 1}}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ToolFunctionParameters.tools.function.parameters.properties
        of type api.ToolProperty"}'
    headers:
      Content-Length:
      - '147'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "tools": [{"type":
      "function", "function": {"name": "get", "description": "Get it", "parameters":
      {"type": "object", "properties": {"a": {"type": 1}}}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ToolFunctionParameters.tools.function.parameters.properties.type
        of type []string"}'
    headers:
      Content-Length:
      - '144'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": 1, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ChatRequest.options
        of type map[string]interface {}"}'
    headers:
      Content-Length:
      - '114'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2, "num_ctx": "x"}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"option \"num_ctx\" must be of type integer"}'
    headers:
      Content-Length:
      - '54'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": "x", "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"option \"temperature\" must be of type float32"}'
    headers:
      Content-Length:
      - '58'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2, "stop": "x"}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"option \"stop\" must be of type array"}'
    headers:
      Content-Length:
      - '49'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2, "stop": [1]}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"option \"stop\" must be of an array of strings"}'
    headers:
      Content-Length:
      - '58'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2, "use_mmap": 1}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"option \"use_mmap\" must be of type boolean"}'
    headers:
      Content-Length:
      - '55'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2, "unknown": 1}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:37.838070087Z","message":{"role":"assistant","content":"Hello!"},"done":true,"done_reason":"length","total_duration":1008997768,"load_duration":51583075,"prompt_eval_count":10,"prompt_eval_duration":799739733,"eval_count":2,"eval_duration":155198277}'
    headers:
      Content-Length:
      - '303'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "top_logprobs":
      21}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"top_logprobs must be between 0 and 20"}'
    headers:
      Content-Length:
      - '49'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "top_logprobs":
      1.5}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number 1.5 into Go struct field ChatRequest.top_logprobs
        of type int"}'
    headers:
      Content-Length:
      - '103'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 1}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:38.112753206Z","message":{"role":"assistant","content":"Hello"},"done":true,"done_reason":"length","total_duration":258930853,"load_duration":67971432,"prompt_eval_count":10,"prompt_eval_duration":180764548,"eval_count":1}'
    headers:
      Content-Length:
      - '275'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": true, "format": "xml"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid format: \"\\\"xml\\\"\"; expected \"json\" or a valid
        JSON Schema object"}'
    headers:
      Content-Type:
      - application/json
      Transfer-Encoding:
      - chunked
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": 2}, "stream": false, "format":
      {"properties": {"a": {"title": "No type"}}}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid JSON schema in format"}'
    headers:
      Content-Length:
      - '41'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": ":cloud", "messages": [{"role": "user", "content": "Hi"}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "options": {"temperature": 0, "num_predict": -1, "num_ctx": 14}, "stream": false,
      "shift": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:41.685647423Z","message":{"role":"assistant","content":"Hello!
        How can I"},"done":true,"done_reason":"length","total_duration":3412941927,"load_duration":1320301461,"prompt_eval_count":10,"prompt_eval_duration":772145933,"eval_count":5,"eval_duration":1310996407}'
    headers:
      Content-Length:
      - '316'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "system", "content": "Rules"},
      {"role": "user", "content": "one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two "}, {"role": "user", "content":
      "Hi"}], "options": {"temperature": 0, "num_predict": 2, "num_ctx": 64}, "stream":
      false, "_debug_render_only": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:42.654508837Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|im_start|\u003esystem\nRules\u003c|im_end|\u003e\n\u003c|im_start|\u003euser\nHi\u003c|im_end|\u003e\n\u003c|im_start|\u003eassistant\n"}}'
    headers:
      Content-Length:
      - '297'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two "}], "options": {"temperature": 0, "num_predict": 2, "num_ctx":
      64}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:45.036105033Z","message":{"role":"assistant","content":"Here''s"},"done":true,"done_reason":"length","total_duration":2375899952,"load_duration":46794189,"prompt_eval_count":64,"prompt_eval_duration":1928595114,"eval_count":2,"eval_duration":392344233}'
    headers:
      Content-Length:
      - '304'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two "}], "options": {"temperature": 0, "num_predict": 2, "num_ctx":
      64}, "stream": false, "truncate": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"the input length exceeds the context length"}'
    headers:
      Content-Length:
      - '55'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1, "messages": [{"role": "user", "content": "Hi"}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ChatRequest.model
        of type string"}'
    headers:
      Content-Length:
      - '95'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "messages": [{"role": "user", "content": "Hi"}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model ''nope'' not found"}'
    headers:
      Content-Length:
      - '34'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "messages": [{"role": "user", "content": "Hi"}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "messages": [{"role": "user", "content": "Hi"}], "options":
      {"temperature": 0, "num_predict": 2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"unexpected EOF"}'
    headers:
      Content-Length:
      - '26'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"json: cannot unmarshal array into Go value of type api.ChatRequest"}'
    headers:
      Content-Length:
      - '78'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model is required"}'
    headers:
      Content-Length:
      - '29'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: hello
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''h'' looking for beginning of value"}'
    headers:
      Content-Length:
      - '64'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{''a'':1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''\\'''' looking for beginning of object
        key string"}'
    headers:
      Content-Length:
      - '78'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":1,}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''}'' looking for beginning of object key
        string"}'
    headers:
      Content-Length:
      - '76'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a" 1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''1'' after object key"}'
    headers:
      Content-Length:
      - '50'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":1 "b"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''\"'' after object key:value pair"}'
    headers:
      Content-Length:
      - '62'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":[1 2]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''2'' after array element"}'
    headers:
      Content-Length:
      - '53'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":tru}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''}'' in literal true (expecting ''e'')"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":"

      "}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''\\n'' in string literal"}'
    headers:
      Content-Length:
      - '53'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":"\x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''x'' in string escape code"}'
    headers:
      Content-Length:
      - '55'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":"\u12"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''\"'' in \\u hexadecimal character escape"}'
    headers:
      Content-Length:
      - '70'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":01}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''1'' after object key:value pair"}'
    headers:
      Content-Length:
      - '61'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":-}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''}'' in numeric literal"}'
    headers:
      Content-Length:
      - '52'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":1.}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''}'' after decimal point in numeric literal"}'
    headers:
      Content-Length:
      - '72'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":1e}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''}'' in exponent of numeric literal"}'
    headers:
      Content-Length:
      - '64'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"a":NaN}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"invalid character ''N'' looking for beginning of value"}'
    headers:
      Content-Length:
      - '64'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: "\uFEFF{}"
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: "{\"error\":\"invalid character '\xEF' looking for beginning of value\"}"
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: 'null'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model is required"}'
    headers:
      Content-Length:
      - '29'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model":"nope"} x'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model ''nope'' not found"}'
    headers:
      Content-Length:
      - '34'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"MODEL":"nope"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model ''nope'' not found"}'
    headers:
      Content-Length:
      - '34'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:47.43833284Z","response":"Hello!","done":true,"done_reason":"length","context":[1,4093,198,26843,2,198,1,520,9531,198,19556,17],"total_duration":2252647565,"load_duration":1136669194,"prompt_eval_count":10,"prompt_eval_duration":550096632,"eval_count":2,"eval_duration":563470711}'
    headers:
      Content-Length:
      - '333'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:47.697228474Z","response":"Hello","done":false}

        {"model":"fake-tools","created_at":"2027-01-02T05:04:47.840664003Z","response":"!","done":false}

        {"model":"fake-tools","created_at":"2027-01-02T05:04:47.840676182Z","response":"","done":true,"done_reason":"length","context":[1,4093,198,26843,2,198,1,520,9531,198,19556,17],"total_duration":394643131,"load_duration":89194552,"prompt_eval_count":10,"prompt_eval_duration":153879749,"eval_count":2,"eval_duration":144394761}

        '
    headers:
      Content-Type:
      - application/x-ndjson
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "", "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:47.943007246Z","response":"","done":true,"done_reason":"load"}'
    headers:
      Content-Length:
      - '115'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "raw": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:48.249895554Z","response":"
        1","done":true,"done_reason":"length","total_duration":296392852,"load_duration":101170663,"prompt_eval_count":1,"prompt_eval_duration":148871095,"eval_count":2,"eval_duration":43034769}'
    headers:
      Content-Length:
      - '267'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "logprobs": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:48.782942642Z","response":"Hello!","done":true,"done_reason":"length","context":[1,4093,198,26843,2,198,1,520,9531,198,19556,17],"total_duration":521238828,"load_duration":92238798,"prompt_eval_count":10,"prompt_eval_duration":336087831,"eval_count":2,"eval_duration":84910388,"logprobs":[{"token":"Hello","logprob":-0.03796767070889473,"bytes":[72,101,108,108,111]},{"token":"!","logprob":-0.20203492045402527,"bytes":[33]}]}'
    headers:
      Content-Length:
      - '479'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "_debug_render_only": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:04:48.898100264Z","response":"","done":false,"_debug_info":{"rendered_template":"\u003c|im_start|\u003euser\nHi\u003c|im_end|\u003e\n\u003c|im_start|\u003eassistant\n"}}'
    headers:
      Content-Length:
      - '219'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "prompt": "Hi", "options": {"temperature": 0,
      "num_predict": 2}, "stream": false, "think": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-thinking","created_at":"2027-01-02T05:04:49.440917132Z","response":"Hello!","done":true,"done_reason":"length","context":[1,4093,198,26843,2,198,1,520,9531,198,19556,17],"total_duration":537081499,"load_duration":96548188,"prompt_eval_count":10,"prompt_eval_duration":151802139,"eval_count":2,"eval_duration":281954633}'
    headers:
      Content-Length:
      - '334'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": 1, "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field GenerateRequest.prompt
        of type string"}'
    headers:
      Content-Length:
      - '100'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "raw": true, "system": "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"raw mode does not support template, system, or context"}'
    headers:
      Content-Length:
      - '66'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "suffix": "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"registry.ollama.ai/library/fake-tools:latest does not support
        insert"}'
    headers:
      Content-Length:
      - '80'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "think": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"\"fake-tools\" does not support thinking"}'
    headers:
      Content-Length:
      - '52'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "template": "{{"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"template: :1: unclosed action"}'
    headers:
      Content-Length:
      - '41'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "context": ["x"]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field GenerateRequest.context
        of type int"}'
    headers:
      Content-Length:
      - '98'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "format": "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"invalid format: \"\\\"x\\\"\"; expected \"json\" or a valid
        JSON Schema object"}'
    headers:
      Content-Length:
      - '90'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false, "top_logprobs": -1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"top_logprobs must be between 0 and 20"}'
    headers:
      Content-Length:
      - '49'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1, "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field GenerateRequest.model
        of type string"}'
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"model ''nope'' not found"}'
    headers:
      Content-Length:
      - '34'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "prompt": "Hi", "options": {"temperature": 0, "num_predict":
      2}, "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"unexpected EOF"}'
    headers:
      Content-Length:
      - '26'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"json: cannot unmarshal array into Go value of type api.GenerateRequest"}'
    headers:
      Content-Length:
      - '82'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"error":"model '''' not found"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "fake-tools", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"model":"fake-tools","embeddings":[[0.9041203,-0.4272779]],"total_duration":205510275,"load_duration":46077266,"prompt_eval_count":1}'
    headers:
      Content-Length:
      - '134'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": ["a", "b"], "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"model":"fake-tools","embeddings":[[0.9827087,-0.18515809],[0.97585815,0.21840535]],"total_duration":227761810,"load_duration":56678456,"prompt_eval_count":2}'
    headers:
      Content-Length:
      - '159'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": [], "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"model":"fake-tools","embeddings":[]}'
    headers:
      Content-Length:
      - '38'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": "", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"model":"fake-tools","embeddings":[]}'
    headers:
      Content-Length:
      - '38'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": [""], "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"Failed to create new sequence: no input provided"}'
    headers:
      Content-Length:
      - '60'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "input": 1, "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"invalid input type"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [1], "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"invalid input type"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "Hi", "dimensions": "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"json: cannot unmarshal string into Go struct field EmbedRequest.dimensions
        of type int"}'
    headers:
      Content-Length:
      - '98'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two ", "dimensions":
      2, "truncate": false, "options": {"temperature": 0, "num_predict": 2, "num_ctx":
      64}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"the input length exceeds the context length"}'
    headers:
      Content-Length:
      - '55'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1, "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field EmbedRequest.model
        of type string"}'
    headers:
      Content-Length:
      - '96'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"model \"nope\" not found, try pulling it first"}'
    headers:
      Content-Length:
      - '58'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"unexpected EOF"}'
    headers:
      Content-Length:
      - '26'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"json: cannot unmarshal array into Go value of type api.EmbedRequest"}'
    headers:
      Content-Length:
      - '79'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embed
  response:
    body:
      string: '{"error":"model '''' not found"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "fake-tools", "prompt": "Hi"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"embedding":[0.687456488609314,-0.3248848021030426,-0.5945797562599182,-0.03314439207315445,-0.9874883890151978,1.13812255859375,-0.44912946224212646,-0.9103956818580627,0.5623313784599304,-0.4954398572444916,-0.19510126113891602,0.4895157516002655,-0.11148300021886826,-0.22539184987545013,-0.5198879837989807,-0.030443813651800156,-0.375730961561203,1.0569210052490234,0.55243980884552,0.7340677380561829,0.13814422488212585,0.3140355050563812,-0.7077710628509521,0.3465408384799957,0.4562430679798126,-0.8091673851013184,0.8230729103088379,1.3081618547439575,0.3994627296924591,0.4524703323841095,-0.3871612846851349,0.7183131575584412,-0.8860728740692139,-0.37148237228393555,0.28988373279571533,-1.301342487335205,0.19979359209537506,-0.6434277296066284,0.7294650673866272,0.0595976859331131,3.9406867027282715,-0.21900728344917297,-0.1881476491689682,-0.01722239889204502,-0.4650711417198181,0.5908645391464233,0.2922283113002777,0.2835932672023773,-0.27480998635292053,-1.0112476348876953,-0.4008394181728363,-2.960331678390503,0.6486955285072327,-0.4446030855178833,-0.07530466467142105,-0.7351557016372681,0.23014436662197113,1.568861484527588,0.8027825951576233,-0.6250187158584595,-1.3907556533813477,0.08789852261543274,-0.35056981444358826,0.8831364512443542,0.6056453585624695,0.7726635932922363,-1.3153984546661377,-0.9015176892280579,-0.7421361804008484,-0.05761518329381943,-0.5224899649620056,0.8076314926147461,-0.347120076417923,0.0016603143885731697,-0.009326819330453873,-0.8133728504180908,0.9831362366676331,-0.5962560772895813,-13.851017951965332,-2.6191515922546387,-0.04372038692235947,0.09432102739810944,-1.0227876901626587,-0.48562243580818176,-0.9450504183769226,-0.2906263768672943,1.555397629737854,1.2351644039154053,0.04316868633031845,1.3213931322097778,0.6689695715904236,-0.7758966684341431,-0.036551933735609055,0.0863022580742836,0.3990117311477661,0.6016751527786255,-0.08971120417118073,-0.4366772472858429,-1.4629168510437012,0.482614666223526,-0.4010634422302246,0.7151420712471008,0.977990984916687,-0.4479866325855255,0.4953249394893646,0.6125138401985168,-0.4468987286090851,4.582730770111084,0.22601372003555298,0.7179118394851685,-0.2729620337486267,0.4005622863769531,-0.7628403902053833,0.4314838945865631,-0.23056581616401672,0.44257092475891113,-0.9912537336349487,0.2049955278635025,-0.2720062732696533,-0.2434881329536438,0.6837430596351624,-0.12753967940807343,1.8229464292526245,0.6880577802658081,0.8520994782447815,-1.3409702777862549,1.349757194519043,-0.022897740826010704,0.07553383708000183,0.695713222026825,-0.5982913970947266,-0.08915119618177414,-0.4671974182128906,0.41651999950408936,-0.4449006915092468,-0.5040572881698608,0.020570388063788414,0.12826837599277496,0.15013004839420319,-0.8554431200027466,0.528235673904419,0.06088631600141525,0.20974434912204742,-0.029523691162467003,0.9066813588142395,-0.04654870927333832,0.23914510011672974,-1.1424700021743774,0.5901697278022766,-1.4197607040405273,0.9610194563865662,-0.10723277181386948,-1.327813982963562,4.231412887573242,-0.18280553817749023,0.4055560529232025,1.5442430973052979,-1.8554435968399048,0.11042825132608414,0.23054078221321106,-0.768021285533905,1.0888338088989258,4.3900065422058105,-0.7627248764038086,-1.1910682916641235,-0.5383649468421936,0.707261323928833,0.7226521372795105,-0.3646093010902405,0.10564742237329483,0.48906198143959045,1.2723603248596191,1.926012635231018,-0.2980242669582367,0.48077088594436646,-1.474222183227539,-0.9103274345397949,-0.22751310467720032,0.39798057079315186,1.244042158126831,-0.47884416580200195,-2.053987979888916,0.30459797382354736,-0.5528095960617065,0.15258918702602386,1.3178106546401978,-0.2712748646736145,-0.14975935220718384,-0.9273259043693542,-0.13127918541431427,-0.10298312455415726,-0.3292454481124878,-0.10574817657470703,2.4381308555603027,-5.121998310089111,0.3039601147174835,0.35345345735549927,0.1810602992773056,0.2598794996738434,-0.35588735342025757,1.4676759243011475,0.8659765124320984,0.6037778258323669,-0.6990525722503662,-0.6740368008613586,0.45040518045425415,0.3025003671646118,0.3783174753189087,-1.4485894441604614,-0.1581040918827057,-0.8015357255935669,-0.06884702295064926,-1.95485520362854,-1.5086208581924438,0.21951952576637268,1.0845550298690796,-0.9424650073051453,0.9935452342033386,6.796570301055908,-0.6536112427711487,-0.3066680133342743,-0.148477703332901,-6.342053413391113,-0.3807368576526642,0.6210412383079529,0.6641409397125244,-0.09029186517000198,1.3029279708862305,-0.09558122605085373,0.6431605219841003,-0.6178716421127319,0.5230744481086731,-1.4105215072631836,0.18222810328006744,1.221178650856018,-0.2389836460351944,-1.186073899269104,-1.7950433492660522,-0.05207386612892151,0.01497518178075552,-1.4111770391464233,0.0802495926618576,0.47652581334114075,0.3291323781013489,0.664784848690033,-0.4165458381175995,-1.2876032590866089,1.9463882446289062,-0.7851985096931458,-0.14948931336402893,-0.563237726688385,-0.23066088557243347,0.5483928918838501,-0.9980244040489197,-1.4901955127716064,0.13058696687221527,1.215767741203308,-0.03810933604836464,-0.43164971470832825,-0.31258660554885864,0.2869968116283417,-0.2927185297012329,0.6585831046104431,-0.6121417880058289,0.543083131313324,-0.13289107382297516,-0.8688296675682068,0.1690608710050583,0.05038311704993248,0.2665276527404785,0.5823705196380615,5.023660659790039,0.031248562037944794,-0.7382173538208008,-0.19891542196273804,0.7703273892402649,-0.3107137680053711,-1.1123179197311401,0.6314651966094971,-0.09602031856775284,-0.3113260567188263,-0.15294726192951202,0.8430280089378357,0.3086782395839691,-0.32063013315200806,0.7787616848945618,0.12308237701654434,0.6708062291145325,-0.13510730862617493,-0.3844284415245056,0.3151509165763855,-0.08267536759376526,0.25398290157318115,0.28409701585769653,-0.20628836750984192,-1.9519431591033936,-0.5770432949066162,-0.178187295794487,0.12896782159805298,-14.152665138244629,0.8237894773483276,0.2590513527393341,0.6082932949066162,-1.7408645153045654,0.5317901968955994,0.7824849486351013,1.3997982740402222,0.5926629304885864,0.2853924334049225,0.6290549039840698,-0.350974440574646,-0.5017012357711792,-0.9232262969017029,1.4051868915557861,0.13881590962409973,-0.35022497177124023,0.6090798377990723,-1.2274961471557617,1.1823160648345947,-0.09722136706113815,0.10978906601667404,-0.8847629427909851,0.19828356802463531,0.02633040025830269,0.2714163661003113,-0.12095168977975845,0.4964410662651062,-0.7347145080566406,-0.7586794495582581,1.1540452241897583,0.03926067426800728,-0.3413127362728119,-0.6050294637680054,3.3890442848205566,0.20480118691921234,-0.7075741291046143,-0.6095035672187805,0.7077720165252686,1.454772710800171,-0.3653375804424286,-0.05964421480894089,0.20298607647418976,-0.47014176845550537,1.4520691633224487,0.686668872833252,1.5522127151489258,0.03137682005763054,1.2935503721237183,12.619301795959473,0.05515430122613907,0.9845712780952454,0.6069290637969971,-1.5430392026901245,0.23985669016838074,0.641552209854126,0.2529808282852173,0.3899870812892914,2.0247883796691895,0.22442975640296936,-1.1856557130813599,0.29151734709739685,0.4470832049846649,18.693063735961914,0.3005874454975128,0.2664720118045807,-0.1424185037612915,-0.8070383071899414,0.3361419141292572,-0.5539336204528809,0.48451802134513855,-1.0302058458328247,-0.24222344160079956,0.22799818217754364,-0.8178834915161133,0.002539870096370578,-0.01450105756521225,-0.13771039247512817,0.840539276599884,-1.0111584663391113,-0.5684331655502319,-0.05096884071826935,-0.9693514704704285,0.18824681639671326,1.0538755655288696,-0.6469743847846985,-0.10735758394002914,-0.6351709365844727,0.6367751359939575,0.9640917778015137,-0.310757040977478,0.8143149018287659,-0.5536655187606812,0.34843775629997253,0.6365830898284912,-0.5285490155220032,-0.3758506178855896,-0.3961371183395386,0.4386330246925354,-1.2552446126937866,1.0508188009262085,0.04542585834860802,0.33744892477989197,0.07526152580976486,-0.14580489695072174,-0.21989473700523376,-0.4415588080883026,0.10596913844347,-0.6041913628578186,1.3061497211456299,-0.28133776783943176,0.6462131142616272,-0.5436082482337952,-0.06237853318452835,0.5290075540542603,0.051053158938884735,0.35290244221687317,-0.31796035170555115,0.2971513271331787,0.036610398441553116,-1.4830962419509888,0.18486003577709198,-0.46832990646362305,0.9609253406524658,-0.19807496666908264,0.944169282913208,-8.638035774230957,0.14174941182136536,0.32833728194236755,-0.9916776418685913,-0.2767518162727356,0.7475871443748474,-0.002532812301069498,0.3051845133304596,-0.8666640520095825,-0.4548676609992981,0.03743680566549301,0.6072674989700317,-0.4245033264160156,-0.31976038217544556,-1.53145432472229,-0.29724568128585815,0.1624264419078827,0.6539556384086609,-0.6667705774307251,-0.20374856889247894,0.008383914828300476,-0.8144964575767517,0.3977833688259125,1.8722491264343262,-0.4739558696746826,0.6860455274581909,0.6459446549415588,-0.864741325378418,-0.48129406571388245,1.995843529701233,0.07593487203121185,-0.9211005568504333,0.27775177359580994,-0.5035656094551086,-0.2395363450050354,-0.8244605660438538,2.5937273502349854,0.0077334134839475155,0.3262040615081787,-0.5990617871284485,0.7571521997451782,-0.3385894000530243,-0.3468051254749298,-0.9761755466461182,-0.10811040550470352,0.6484768390655518,-0.8309817314147949,0.7797659635543823,0.17714478075504303,2.6931674480438232,-0.35770711302757263,0.3641696572303772,-0.5028567910194397,-0.5362667441368103,-0.7605090141296387,0.4164563715457916,0.16200698912143707,-1.1692017316818237,0.6690624952316284,0.7715182900428772,-0.7598252296447754,0.5995640754699707,-1.1510708332061768,0.3702288568019867,-0.8914014101028442,0.01283273845911026,0.2917381823062897,0.11613541841506958,0.9378912448883057,-0.09870535880327225,0.44097453355789185,-0.8997789621353149,-0.32331305742263794,-1.2610224485397339,0.9043769836425781,0.08912403881549835,0.8531372547149658,0.9536786675453186,-0.5451722145080566,-0.6751906871795654,0.0527312345802784,1.8205108642578125,0.31845763325691223,-0.013455548323690891,-0.9341601133346558,0.46454447507858276,-0.37210696935653687,0.3470594882965088,-1.3112961053848267,0.14692842960357666,-0.9691344499588013,-0.028484685346484184,-1.0768688917160034,-0.17992526292800903,-0.7358730435371399,0.42695751786231995,0.5975239276885986,-0.285096138715744,-0.3356248736381531,-1.047145962715149,0.23843635618686676,0.055281780660152435,0.7540144324302673,0.1271425038576126,0.12285619229078293,0.208054319024086,-0.0983801782131195,0.3431093990802765,-0.7288749814033508,-0.19492647051811218,0.23194578289985657,-0.1902293562889099,0.3089652955532074,0.1995844542980194,-0.8052336573600769,-0.051636889576911926,-0.17289616167545319,-0.7585604190826416,-0.891427218914032,-4.257094860076904,0.16497506201267242,0.47081154584884644,21.39196014404297,0.6369748115539551,-1.079856276512146,-0.11841580271720886,1.3867998123168945,-0.45601940155029297,0.8634722232818604,0.39748042821884155,-0.8208534717559814,-0.5976933240890503,-0.020182805135846138,-0.1934368759393692,0.04864034056663513,0.07137881964445114,1.4129467010498047,0.8059650659561157,0.5146885514259338,1.6804471015930176,-0.30228710174560547,-0.34426748752593994,1.284224033355713,0.1461620032787323,0.6583331227302551,1.8797860145568848,0.3660423457622528,-0.5916693806648254,0.9935011863708496,-0.7367380857467651,-0.05628345534205437,0.6673811078071594,-1.1598681211471558,-0.5439430475234985,0.10481555759906769,-0.20118722319602966,0.38397547602653503,-0.19003255665302277,0.27762261033058167,0.1527404487133026,-0.4610931873321533,-0.13729345798492432,-0.7912774085998535,-0.26967617869377136,0.7504951357841492,-0.15992240607738495,0.748682975769043,-0.4863473176956177,0.004431816283613443,-0.8753474950790405,-0.6394466757774353,-0.0700041800737381,0.0884261429309845,0.409435898065567,0.4180348515510559,0.26646798849105835,0.7655138373374939,0.5970855951309204,0.39979350566864014,0.2747166156768799,-0.12440797686576843,0.6144940257072449,0.939890444278717,0.2618328034877777,1.0975849628448486,0.35851022601127625,0.038229163736104965,13.796313285827637,1.267990231513977,-0.5362666249275208,9.278763771057129,0.8182746767997742,-0.17732690274715424,-1.2623188495635986,0.943675696849823,1.4815635681152344,0.3296542167663574,-1.00496244430542,-0.7257691621780396,-0.8804618716239929,-0.0203130841255188,-0.5450366139411926,-0.6623827815055847,0.6966747641563416,1.2443225383758545,-0.44268304109573364,-1.1071498394012451,-0.0007413839339278638,-1.3113967180252075,-1.1054953336715698,0.3591538667678833,-0.22107429802417755,0.252332478761673,0.5147612690925598,0.06417509913444519,0.8549301028251648,0.18039792776107788,-0.5200243592262268,-0.6304315328598022,1.2171969413757324,-0.44597509503364563,-0.19537879526615143,-0.38796529173851013,-0.2435302734375,0.6680845022201538,0.11106051504611969,-0.6073506474494934,-0.034162528812885284,-0.7528625130653381,1.1489500999450684,-5.240577697753906,0.7994815111160278,1.093762755393982,-0.9300026893615723,0.9812051653862,0.5573833584785461,0.7046861052513123,-0.6287544369697571,1.1277025938034058,0.5942724943161011,-0.4259273111820221,-0.35240107774734497,-0.5960444211959839,-0.18494166433811188,0.9673327207565308,-1.6260606050491333,-0.21008047461509705,0.14342093467712402,0.2795417904853821,0.48041510581970215,0.18561507761478424,0.6183052659034729,0.1793815791606903,0.2010726034641266,-0.8662016987800598,0.5285221338272095,-1.519087553024292,-0.36519038677215576,0.30147504806518555,0.6722249388694763,1.1921025514602661,-0.5160762071609497,-0.0590473935008049,0.6372206211090088,-0.15999791026115417,0.16960740089416504,0.3536824584007263,0.24365533888339996,-1.30037522315979,-0.3465111255645752,0.10815664380788803,-0.39631327986717224,-2.0537900924682617,0.8831281065940857,0.550110936164856,0.154715895652771,-0.528304934501648,0.09040150046348572,-0.5040976405143738,0.5951439738273621,-0.3186173141002655,0.36036014556884766,0.7480552196502686,0.42581313848495483,-0.1849900633096695,-17.366559982299805,-0.6804950833320618,-0.44951915740966797,-1.0719410181045532,0.4406934082508087,0.5609217286109924,0.8170967698097229,-2.3246865272521973,-1.016299843788147,0.5708020925521851,0.46380680799484253,0.7171397805213928,0.03697570785880089,0.1390843540430069,-0.7394753694534302,1.0407657623291016,-0.42183899879455566,-0.3044113218784332,-0.2830834984779358,-0.474733829498291,-0.005363769363611937,-0.013432839885354042,0.20671556890010834,1.1076385974884033,-0.47287431359291077,12.749433517456055,0.8727234601974487,0.38805174827575684,-0.4385189414024353,-0.678675651550293,-0.06549707055091858,0.2812235653400421,-0.5958381295204163,0.1417786180973053,0.5704671144485474,-0.1828218549489975,-1.5955806970596313,0.903300940990448,-0.1836681216955185,0.43702900409698486,-0.2740423381328583,0.23119577765464783,0.8550255298614502,-0.2076398730278015,0.35454943776130676,-0.07753215730190277,-0.09994207322597504,-0.26962825655937195,1.3640861511230469,-0.19723951816558838,-0.30791932344436646,1.4307305812835693,0.7127530574798584,-0.4324917793273926,-0.05369625613093376,0.17755834758281708,0.5745121240615845,0.1689169853925705,-0.8382264375686646,-0.43082159757614136,-0.6127364635467529,0.6892958283424377,0.4955671429634094,0.7196085453033447,-0.5350306630134583,0.1427045613527298,-0.2855428457260132,0.01583080366253853,0.6273085474967957,-1.5052260160446167,-0.9653975367546082,0.5242540240287781,0.867940366268158,0.05689931660890579,-0.37406495213508606,0.24631242454051971,-0.9339143633842468,0.7397477626800537,1.0927584171295166,-1.3133858442306519,-0.2988913655281067,-0.7351917624473572,0.23727019131183624,-0.07530958205461502,-0.44824111461639404,-1.8357281684875488,0.2800102233886719,0.6214759945869446,-3.198942184448242,0.4569515883922577,0.7693151235580444,-0.7811579704284668,0.04758421704173088,0.38962656259536743,0.24067604541778564,-0.38739532232284546,0.3158669173717499,-0.3184780180454254,-0.033897481858730316,-0.3634689748287201,-0.7611327767372131,0.05763126164674759,0.1658533811569214,-0.4789346754550934,0.7491775155067444,0.018002795055508614,-0.32484111189842224,-0.7168607711791992,4.879518508911133,0.5133587121963501,-1.0810433626174927,0.09988969564437866,0.5278332233428955,0.9433138370513916,-0.8713101148605347,0.7243165373802185,-0.027779487892985344,0.18853837251663208,-0.0003430962096899748,0.6575286984443665,0.199150949716568,-0.2318316251039505,0.73340904712677,0.39542824029922485,-0.3998527228832245,-1.405373215675354,0.5115767121315002,0.12658348679542542,0.27741530537605286,-0.8602702617645264,0.6487563848495483,0.7963196635246277,-1.8430113792419434,0.6598448753356934,1.0070234537124634,-0.4879074692726135,0.1653783619403839,-1.2413675785064697,0.4389898478984833,-0.07822518795728683,0.9845443367958069,-0.6345266103744507,1.7170379161834717,0.31209221482276917,0.5562525987625122,-0.31422412395477295,1.8563793897628784,0.5089653730392456,-0.45368459820747375,0.06871816515922546,0.4151049256324768,0.47196298837661743,-0.8656758666038513,-0.7022665739059448,1.0994757413864136,-0.3071979880332947,0.757216215133667,-0.17800471186637878,-0.7815754413604736,1.2771270275115967,-0.7880815863609314,0.23853304982185364,-1.7406749725341797,0.6723940968513489,-0.23733340203762054,-0.41642066836357117,0.14321638643741608,-0.47259679436683655,-0.06455627828836441,-0.160038024187088,-0.5694187879562378,0.6551132202148438,-0.10531750321388245,-0.26367896795272827,0.815543532371521,0.5064531564712524,0.33035072684288025,0.4538004398345947,-0.32905444502830505,0.3616253435611725,-0.214816153049469,-0.6554952263832092,-0.6512231230735779,-0.8201377987861633,-0.1390378326177597,-8.036188125610352,1.2261438369750977,-0.14559203386306763,1.075307011604309,0.40275317430496216,1.0733075141906738,0.3878377676010132,-0.28497570753097534,-0.4462335407733917,-0.05579323694109917,-0.34002116322517395,0.30527463555336,0.3117619752883911,0.09155531227588654,-0.23110608756542206,0.07462041079998016,-0.2864117920398712,1.0733357667922974,0.06917037069797516,-0.08214952796697617,-0.23101089894771576,-0.6218852996826172,-1.3251748085021973,-0.016920363530516624,0.6391162872314453,-0.7121318578720093,0.433531790971756,-0.47472795844078064,0.7811946272850037,0.691536545753479,-0.5449934005737305,-0.3224332630634308,0.24612349271774292,0.07736526429653168,0.06525181978940964,0.4194164276123047,-0.27758583426475525,0.31036150455474854,-0.42141491174697876,1.6830480098724365,-0.15789900720119476,-1.3980151414871216,0.5656318068504333,0.21751528978347778,-0.31375616788864136,-0.3478320837020874,0.4718952178955078,-0.22420644760131836,0.6023187637329102,0.23889771103858948,0.2029893547296524,2.218574285507202,0.6336532831192017,0.32023584842681885,-1.1065839529037476,-0.07824492454528809,0.5188730359077454,-0.19026467204093933,0.4687808156013489,-0.5305955410003662,-0.5105454325675964,0.41529226303100586,0.5485174059867859,1.650186538696289,0.24965500831604004]}'
    headers:
      Content-Type:
      - application/json; charset=utf-8
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": ""}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"embedding":[]}'
    headers:
      Content-Length:
      - '16'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": ["Hi"]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"json: cannot unmarshal array into Go struct field EmbeddingRequest.prompt
        of type string"}'
    headers:
      Content-Length:
      - '100'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1, "prompt": "Hi"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field EmbeddingRequest.model
        of type string"}'
    headers:
      Content-Length:
      - '100'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "prompt": "Hi"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"model \"nope\" not found, try pulling it first"}'
    headers:
      Content-Length:
      - '58'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "prompt": "Hi"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "prompt": "Hi"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"unexpected EOF"}'
    headers:
      Content-Length:
      - '26'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"json: cannot unmarshal array into Go value of type api.EmbeddingRequest"}'
    headers:
      Content-Length:
      - '83'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/embeddings
  response:
    body:
      string: '{"error":"model is required"}'
    headers:
      Content-Length:
      - '29'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"modelfile": "", "parameters": "stop                           \"<|im_end|>\"",
        "template": "{{- if or .System .Tools }}<|im_start|>system\n{{ .System }}\n{{-
        if .Tools }}\nYou have access to the following tools:\n<tools>[{{ range $i,
        $t := .Tools }}{{ if $i }}, {{ end }}{{ json $t }}{{ end }}]</tools>\nTo call
        one, answer only: <tool_call>[{\"name\": \"NAME\", \"arguments\": {\"KEY\":
        \"VALUE\"}}]</tool_call>\n{{- end }}<|im_end|>\n{{ end }}\n{{- range .Messages
        }}\n{{- if eq .Role \"user\" }}<|im_start|>user\n{{ .Content }}<|im_end|>\n{{
        else if eq .Role \"assistant\" }}<|im_start|>assistant\n{{ .Content }}{{ if
        .ToolCalls }}<tool_call>[{{ range .ToolCalls }}{\"name\": \"{{ .Function.Name
        }}\", \"arguments\": {{ .Function.Arguments }}}{{ end }}]</tool_call>{{ end
        }}<|im_end|>\n{{ else if eq .Role \"tool\" }}<|im_start|>user\n<tool_response>{{
        .Content }}</tool_response><|im_end|>\n{{ end }}\n{{- end }}<|im_start|>assistant\n",
        "details": {"parent_model": "smollm2:360m-plain", "format": "gguf", "family":
        "llama", "families": ["llama"], "parameter_size": "361.82M", "quantization_level":
        "Q8_0"}, "model_info": {"general.architecture": "llama", "general.file_type":
        7, "general.parameter_count": 361821120, "general.quantization_version": 2,
        "llama.attention.head_count": 15, "llama.attention.head_count_kv": 5, "llama.attention.layer_norm_rms_epsilon":
        1e-05, "llama.block_count": 32, "llama.context_length": 8192, "llama.embedding_length":
        960, "llama.feed_forward_length": 2560, "llama.rope.dimension_count": 64,
        "llama.rope.freq_base": 100000, "llama.vocab_size": 49152, "tokenizer.ggml.add_bos_token":
        false, "tokenizer.ggml.add_eos_token": false, "tokenizer.ggml.add_padding_token":
        false, "tokenizer.ggml.add_unknown_token": false, "tokenizer.ggml.bos_token_id":
        1, "tokenizer.ggml.eos_token_id": 2, "tokenizer.ggml.merges": null, "tokenizer.ggml.model":
        "gpt2", "tokenizer.ggml.padding_token_id": 2, "tokenizer.ggml.pre": "default",
        "tokenizer.ggml.scores": null, "tokenizer.ggml.token_type": null, "tokenizer.ggml.tokens":
        null, "tokenizer.ggml.unknown_token_id": 0}, "tensors": [{"name": "blk.0.attn_k.weight",
        "type": "Q8_0", "shape": [960, 320]}], "capabilities": ["completion", "tools"],
        "modified_at": "2027-01-02T05:03:28.542050487Z"}'
    headers:
      Content-Type:
      - application/json; charset=utf-8
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-plain"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"modelfile": "", "parameters": "stop                           \"<|im_start|>\"\nstop                           \"<|im_end|>\"",
        "template": "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{
        end }}<|im_start|>assistant\n", "details": {"parent_model": "", "format":
        "gguf", "family": "llama", "families": ["llama"], "parameter_size": "361.82M",
        "quantization_level": "Q8_0"}, "model_info": {"general.architecture": "llama",
        "general.file_type": 7, "general.parameter_count": 361821120, "general.quantization_version":
        2, "llama.attention.head_count": 15, "llama.attention.head_count_kv": 5, "llama.attention.layer_norm_rms_epsilon":
        1e-05, "llama.block_count": 32, "llama.context_length": 8192, "llama.embedding_length":
        960, "llama.feed_forward_length": 2560, "llama.rope.dimension_count": 64,
        "llama.rope.freq_base": 100000, "llama.vocab_size": 49152, "tokenizer.ggml.add_bos_token":
        false, "tokenizer.ggml.add_eos_token": false, "tokenizer.ggml.add_padding_token":
        false, "tokenizer.ggml.add_unknown_token": false, "tokenizer.ggml.bos_token_id":
        1, "tokenizer.ggml.eos_token_id": 2, "tokenizer.ggml.merges": null, "tokenizer.ggml.model":
        "gpt2", "tokenizer.ggml.padding_token_id": 2, "tokenizer.ggml.pre": "default",
        "tokenizer.ggml.scores": null, "tokenizer.ggml.token_type": null, "tokenizer.ggml.tokens":
        null, "tokenizer.ggml.unknown_token_id": 0}, "tensors": [{"name": "blk.0.attn_k.weight",
        "type": "Q8_0", "shape": [960, 320]}], "capabilities": ["completion"], "modified_at":
        "2027-01-02T05:03:28.546050487Z"}'
    headers:
      Content-Type:
      - application/json; charset=utf-8
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"modelfile": "PARSER qwen3-thinking", "parameters": "stop                           \"<|im_end|>\"",
        "template": "{{- if or .System .Tools }}<|im_start|>system\n{{ .System }}\n{{-
        if .Tools }}\nYou have access to the following tools:\n<tools>[{{ range $i,
        $t := .Tools }}{{ if $i }}, {{ end }}{{ json $t }}{{ end }}]</tools>\nTo call
        one, answer only: <tool_call>[{\"name\": \"NAME\", \"arguments\": {\"KEY\":
        \"VALUE\"}}]</tool_call>\n{{- end }}<|im_end|>\n{{ end }}\n{{- range .Messages
        }}\n{{- if eq .Role \"user\" }}<|im_start|>user\n{{ .Content }}<|im_end|>\n{{
        else if eq .Role \"assistant\" }}<|im_start|>assistant\n{{ .Content }}{{ if
        .ToolCalls }}<tool_call>[{{ range .ToolCalls }}{\"name\": \"{{ .Function.Name
        }}\", \"arguments\": {{ .Function.Arguments }}}{{ end }}]</tool_call>{{ end
        }}<|im_end|>\n{{ else if eq .Role \"tool\" }}<|im_start|>user\n<tool_response>{{
        .Content }}</tool_response><|im_end|>\n{{ end }}\n{{- end }}<|im_start|>assistant\n",
        "details": {"parent_model": "fake-tools:latest", "format": "gguf", "family":
        "llama", "families": ["llama"], "parameter_size": "361.82M", "quantization_level":
        "Q8_0"}, "model_info": {"general.architecture": "llama", "general.file_type":
        7, "general.parameter_count": 361821120, "general.quantization_version": 2,
        "llama.attention.head_count": 15, "llama.attention.head_count_kv": 5, "llama.attention.layer_norm_rms_epsilon":
        1e-05, "llama.block_count": 32, "llama.context_length": 8192, "llama.embedding_length":
        960, "llama.feed_forward_length": 2560, "llama.rope.dimension_count": 64,
        "llama.rope.freq_base": 100000, "llama.vocab_size": 49152, "tokenizer.ggml.add_bos_token":
        false, "tokenizer.ggml.add_eos_token": false, "tokenizer.ggml.add_padding_token":
        false, "tokenizer.ggml.add_unknown_token": false, "tokenizer.ggml.bos_token_id":
        1, "tokenizer.ggml.eos_token_id": 2, "tokenizer.ggml.merges": null, "tokenizer.ggml.model":
        "gpt2", "tokenizer.ggml.padding_token_id": 2, "tokenizer.ggml.pre": "default",
        "tokenizer.ggml.scores": null, "tokenizer.ggml.token_type": null, "tokenizer.ggml.tokens":
        null, "tokenizer.ggml.unknown_token_id": 0}, "tensors": [{"name": "blk.0.attn_k.weight",
        "type": "Q8_0", "shape": [960, 320]}], "capabilities": ["completion", "tools",
        "thinking"], "modified_at": "2027-01-02T05:03:28.619188541Z"}'
    headers:
      Content-Type:
      - application/json; charset=utf-8
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "", "name": "fake-plain"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"modelfile": "", "parameters": "stop                           \"<|im_start|>\"\nstop                           \"<|im_end|>\"",
        "template": "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{
        end }}<|im_start|>assistant\n", "details": {"parent_model": "", "format":
        "gguf", "family": "llama", "families": ["llama"], "parameter_size": "361.82M",
        "quantization_level": "Q8_0"}, "model_info": {"general.architecture": "llama",
        "general.file_type": 7, "general.parameter_count": 361821120, "general.quantization_version":
        2, "llama.attention.head_count": 15, "llama.attention.head_count_kv": 5, "llama.attention.layer_norm_rms_epsilon":
        1e-05, "llama.block_count": 32, "llama.context_length": 8192, "llama.embedding_length":
        960, "llama.feed_forward_length": 2560, "llama.rope.dimension_count": 64,
        "llama.rope.freq_base": 100000, "llama.vocab_size": 49152, "tokenizer.ggml.add_bos_token":
        false, "tokenizer.ggml.add_eos_token": false, "tokenizer.ggml.add_padding_token":
        false, "tokenizer.ggml.add_unknown_token": false, "tokenizer.ggml.bos_token_id":
        1, "tokenizer.ggml.eos_token_id": 2, "tokenizer.ggml.merges": null, "tokenizer.ggml.model":
        "gpt2", "tokenizer.ggml.padding_token_id": 2, "tokenizer.ggml.pre": "default",
        "tokenizer.ggml.scores": null, "tokenizer.ggml.token_type": null, "tokenizer.ggml.tokens":
        null, "tokenizer.ggml.unknown_token_id": 0}, "tensors": [{"name": "blk.0.attn_k.weight",
        "type": "Q8_0", "shape": [960, 320]}], "capabilities": ["completion"], "modified_at":
        "2027-01-02T05:03:28.546050487Z"}'
    headers:
      Content-Type:
      - application/json; charset=utf-8
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "verbose": 1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ShowRequest.verbose
        of type bool"}'
    headers:
      Content-Length:
      - '95'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"json: cannot unmarshal number into Go struct field ShowRequest.model
        of type string"}'
    headers:
      Content-Length:
      - '95'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"model ''nope'' not found"}'
    headers:
      Content-Length:
      - '34'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model details are unavailable"}'
    headers:
      Content-Length:
      - '74'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"missing request body"}'
    headers:
      Content-Length:
      - '32'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"unexpected EOF"}'
    headers:
      Content-Length:
      - '26'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"json: cannot unmarshal array into Go value of type api.ShowRequest"}'
    headers:
      Content-Length:
      - '78'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/show
  response:
    body:
      string: '{"error":"model is required"}'
    headers:
      Content-Length:
      - '29'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-502","object":"chat.completion","created":1798866294,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"Hello!"},"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '292'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: 'data: {"id":"chatcmpl-254","object":"chat.completion.chunk","created":1798866294,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"Hello"},"finish_reason":null}]}


        data: {"id":"chatcmpl-254","object":"chat.completion.chunk","created":1798866294,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"!"},"finish_reason":null}]}


        data: {"id":"chatcmpl-254","object":"chat.completion.chunk","created":1798866294,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"length"}]}


        data: [DONE]


        '
    headers:
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "stream": true, "stream_options": {"include_usage":
      true}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: 'data: {"id":"chatcmpl-801","object":"chat.completion.chunk","created":1798866295,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"Hello"},"finish_reason":null}]}


        data: {"id":"chatcmpl-801","object":"chat.completion.chunk","created":1798866295,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"!"},"finish_reason":null}]}


        data: {"id":"chatcmpl-801","object":"chat.completion.chunk","created":1798866295,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"length"}]}


        data: {"id":"chatcmpl-801","object":"chat.completion.chunk","created":1798866295,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}


        data: [DONE]


        '
    headers:
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "logprobs": true, "top_logprobs": 1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-916","object":"chat.completion","created":1798866297,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"Hello!"},"finish_reason":"length","logprobs":{"content":[{"token":"Hello","logprob":-0.03796767070889473,"bytes":[72,101,108,108,111],"top_logprobs":[{"token":"Hello","logprob":-0.03796767070889473,"bytes":[72,101,108,108,111]}]},{"token":"!","logprob":-0.20203492045402527,"bytes":[33],"top_logprobs":[{"token":"!","logprob":-0.20203492045402527,"bytes":[33]}]}]}}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '623'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 40, "temperature": 0, "response_format": {"type": "json_schema",
      "json_schema": {"schema": {"type": "object", "properties": {"a": {"const": "yes"}},
      "required": ["a"]}}}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-14","object":"chat.completion","created":1798866300,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"{\n  \"a\":
        \"yes\"\n}"},"finish_reason":"stop"}],"usage":{"prompt_tokens":10,"completion_tokens":12,"total_tokens":22}}

        '
    headers:
      Content-Length:
      - '306'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-370","object":"chat.completion","created":1798866300,"model":"fake-thinking","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"","reasoning":"Hello!"},"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '310'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: 'data: {"id":"chatcmpl-426","object":"chat.completion.chunk","created":1798866301,"model":"fake-thinking","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"","reasoning":"Hello"},"finish_reason":null}]}


        data: {"id":"chatcmpl-426","object":"chat.completion.chunk","created":1798866301,"model":"fake-thinking","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"","reasoning":"!"},"finish_reason":null}]}


        data: {"id":"chatcmpl-426","object":"chat.completion.chunk","created":1798866301,"model":"fake-thinking","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"length"}]}


        data: [DONE]


        '
    headers:
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "reasoning_effort": "none"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-283","object":"chat.completion","created":1798866302,"model":"fake-thinking","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"Hello!"},"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '295'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 60, "temperature": 0, "tools": [{"type": "function", "function":
      {"name": "get", "description": "Get it", "parameters": {"type": "object"}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-570","object":"chat.completion","created":1798866310,"model":"fake-caller","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"","tool_calls":[{"id":"call_wrkubq44","index":0,"type":"function","function":{"name":"get","arguments":"{\"a\":\"b\"}"}}]},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":112,"completion_tokens":22,"total_tokens":134}}

        '
    headers:
      Content-Length:
      - '414'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 60, "temperature": 0, "tools": [{"type": "function", "function":
      {"name": "get", "description": "Get it", "parameters": {"type": "object"}}}],
      "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: 'data: {"id":"chatcmpl-458","object":"chat.completion.chunk","created":1798866315,"model":"fake-caller","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"","tool_calls":[{"id":"call_ozy9gk4x","index":0,"type":"function","function":{"name":"get","arguments":"{\"a\":\"b\"}"}}]},"finish_reason":null}]}


        data: {"id":"chatcmpl-458","object":"chat.completion.chunk","created":1798866316,"model":"fake-caller","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"tool_calls"}]}


        data: [DONE]


        '
    headers:
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "num_ctx": "x", "think": true, "n": 3}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-503","object":"chat.completion","created":1798866316,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"Hello!"},"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '292'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "text", "text": "Hi"}]}], "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-180","object":"chat.completion","created":1798866316,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"Hello!"},"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '292'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [], "max_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"[] is too short - ''messages''","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '108'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"model is required","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '98'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": 1}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"invalid message content type: float64","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '117'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": null}],
      "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"invalid message content type: \u003cnil\u003e","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '125'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": ["x"]}],
      "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"invalid message format","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '102'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "image_url", "image_url": {"url": "http://127.0.0.1/a"}}]}], "max_tokens": 2,
      "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"image URLs are not currently supported, please
        use base64 encoded data instead","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '158'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "image_url", "image_url": "x"}]}], "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"invalid image input","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": 1, "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal number into Go struct field
        Message.messages.role of type string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '167'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "tool_calls": [{"function": {"name": "a", "arguments": "x"}}]}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"invalid tool call arguments","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '107'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi",
      "tool_calls": [{"function": {"name": "a", "arguments": {}}}]}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal object into Go struct field
        .messages.tool_calls.function.arguments of type string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '185'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": "x", "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal string into Go struct field
        ChatCompletionRequest.max_tokens of type int","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '175'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "reasoning_effort": "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"invalid reasoning value: ''x'' (must be \"high\",
        \"medium\", \"low\", \"max\", or \"none\")","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '170'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "reasoning_effort": "low"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"\"fake-tools\" does not support thinking","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '121'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "response_format": "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal string into Go struct field
        ChatCompletionRequest.response_format of type openai.ResponseFormat","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '198'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "top_logprobs": 21}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"top_logprobs must be between 0 and 20","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '118'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-plain", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "tools": [{"type": "function", "function":
      {"name": "get", "description": "Get it", "parameters": {"type": "object"}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"registry.ollama.ai/library/fake-plain:latest does
        not support tools","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '148'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1, "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal number into Go struct field
        ChatCompletionRequest.model of type string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '173'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"model ''nope'' not found","type":"not_found_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '97'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"invalid model name","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '83'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"unexpected EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '94'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal array into Go value of
        type openai.ChatCompletionRequest","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '159'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"[] is too short - ''messages''","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '108'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "max_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"id":"cmpl-595","object":"text_completion","created":1798866317,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"text":"Hello!","index":0,"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '254'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "max_tokens": 2, "temperature":
      0, "stream": true, "stream_options": {"include_usage": true}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: 'data: {"id":"cmpl-156","object":"text_completion","created":1798866318,"choices":[{"text":"Hello","index":0,"finish_reason":null}],"model":"fake-tools","system_fingerprint":"fp_ollama","usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}}


        data: {"id":"cmpl-156","object":"text_completion","created":1798866318,"choices":[{"text":"!","index":0,"finish_reason":null}],"model":"fake-tools","system_fingerprint":"fp_ollama","usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}}


        data: {"id":"cmpl-156","object":"text_completion","created":1798866318,"choices":[{"text":"","index":0,"finish_reason":"length"}],"model":"fake-tools","system_fingerprint":"fp_ollama","usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}}


        data: {"id":"cmpl-156","object":"text_completion","created":1798866318,"choices":[],"model":"fake-tools","system_fingerprint":"fp_ollama","usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}


        data: [DONE]


        '
    headers:
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "", "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"id":"cmpl-865","object":"text_completion","created":1798866319,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"text":"","index":0,"finish_reason":"load"}],"usage":{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}}

        '
    headers:
      Content-Length:
      - '244'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": ["x"], "max_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal array into Go struct field
        CompletionRequest.prompt of type string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '169'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "max_tokens": 2, "temperature":
      0, "stop": [1]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"invalid type for ''stop'' field: float64","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '118'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "max_tokens": 2, "temperature":
      0, "logprobs": 1}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"id":"cmpl-89","object":"text_completion","created":1798866319,"model":"fake-tools","system_fingerprint":"fp_ollama","choices":[{"text":"Hello!","index":0,"finish_reason":"length"}],"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":12}}

        '
    headers:
      Content-Length:
      - '253'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "max_tokens": 2, "temperature":
      0, "logprobs": 21}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"top_logprobs must be between 0 and 20","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '118'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "prompt": "Hi", "max_tokens": 2, "temperature":
      "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal string into Go struct field
        CompletionRequest.temperature of type float32","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '176'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1, "prompt": "Hi", "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal number into Go struct field
        CompletionRequest.model of type string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '169'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "prompt": "Hi", "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"model ''nope'' not found","type":"not_found_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '97'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "prompt": "Hi", "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"invalid model name","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "prompt": "Hi", "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '83'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"unexpected EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '94'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal array into Go value of
        type openai.CompletionRequest","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '155'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/completions
  response:
    body:
      string: '{"error":{"message":"model '''' not found","type":"not_found_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '93'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "fake-tools", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"object":"list","data":[{"object":"embedding","embedding":[0.9041203,-0.4272779],"index":0}],"model":"fake-tools","usage":{"prompt_tokens":1,"total_tokens":1}}

        '
    headers:
      Content-Length:
      - '161'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": "Hi", "dimensions": 2, "encoding_format":
      "base64"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"object":"list","data":[{"object":"embedding","embedding":"bnRnPyvE2r4=","index":0}],"model":"fake-tools","usage":{"prompt_tokens":1,"total_tokens":1}}

        '
    headers:
      Content-Length:
      - '153'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": "Hi", "dimensions": 2, "encoding_format":
      "x"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"Invalid value for ''encoding_format'' = x. Supported
        values: [''float'', ''base64''].","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '159'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [], "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"invalid input","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '93'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"Failed to create new sequence: no input provided","type":"api_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '117'
      Content-Type:
      - application/json
    status:
      code: 500
      message: Internal Server Error
- request:
    body: '{"model": "fake-tools", "input": 1, "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"invalid input type","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": 1, "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal number into Go struct field
        EmbedRequest.model of type string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '164'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"model \"nope\" not found, try pulling it first","type":"not_found_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '121'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"invalid model name","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "input": "Hi", "dimensions": 2}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '83'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"unexpected EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '94'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal array into Go value of
        type openai.EmbedRequest","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '150'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/embeddings
  response:
    body:
      string: '{"error":{"message":"invalid input","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '93'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"id":"msg_d8e4f2b9acf93afb6602d2d2","type":"message","role":"assistant","model":"fake-tools","content":[{"type":"text","text":"Hello!"}],"stop_reason":"max_tokens","usage":{"input_tokens":10,"output_tokens":2}}

        '
    headers:
      Content-Length:
      - '212'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"msg_5dec07e306eb9f2b721836c7","type":"message","role":"assistant","model":"fake-tools","content":[],"usage":{"input_tokens":1,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hello"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"!"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"input_tokens":10,"output_tokens":2}}


        event: message_stop

        data: {"type":"message_stop"}


        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"id":"msg_ba262b52e2075502b67a8a5f","type":"message","role":"assistant","model":"fake-thinking","content":[{"type":"thinking","thinking":"Hello!"}],"stop_reason":"max_tokens","usage":{"input_tokens":10,"output_tokens":2}}

        '
    headers:
      Content-Length:
      - '223'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"msg_bc1befc232a6fd3d2a53e0dc","type":"message","role":"assistant","model":"fake-thinking","content":[],"usage":{"input_tokens":1,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hello"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"!"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"input_tokens":10,"output_tokens":2}}


        event: message_stop

        data: {"type":"message_stop"}


        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "thinking": {"type": "enabled"}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"id":"msg_d82cba860ec36ec676b3576a","type":"message","role":"assistant","model":"fake-tools","content":[{"type":"text","text":"Hello!"}],"stop_reason":"max_tokens","usage":{"input_tokens":10,"output_tokens":2}}

        '
    headers:
      Content-Length:
      - '212'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "system": "Be kind."}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"id":"msg_7035e5e2018ce2d3b60886c0","type":"message","role":"assistant","model":"fake-tools","content":[{"type":"text","text":"Hello!"}],"stop_reason":"max_tokens","usage":{"input_tokens":18,"output_tokens":2}}

        '
    headers:
      Content-Length:
      - '212'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 60, "temperature": 0, "tools": [{"name": "get", "input_schema":
      {"type": "object"}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"id":"msg_a1e811fc6e26132eaebf2f53","type":"message","role":"assistant","model":"fake-caller","content":[{"type":"tool_use","id":"call_15m4kz37","name":"get","input":{"a":"b"}}],"stop_reason":"tool_use","usage":{"input_tokens":112,"output_tokens":22}}

        '
    headers:
      Content-Length:
      - '253'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 60, "temperature": 0, "tools": [{"name": "get", "input_schema":
      {"type": "object"}}], "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"msg_6acf8c3dcb085f529898e48a","type":"message","role":"assistant","model":"fake-caller","content":[],"usage":{"input_tokens":6,"output_tokens":0}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"call_gwfiwg72","name":"get","input":{}}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"a\":\"b\"}"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":112,"output_tokens":22}}


        event: message_stop

        data: {"type":"message_stop"}


        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 0, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"max_tokens
        is required and must be positive"},"request_id":"req_737b877620b7562241f34f7a"}'
    headers:
      Content-Length:
      - '157'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [], "max_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"messages
        is required"},"request_id":"req_690cc61f6ae6c7d9c773fb4f"}'
    headers:
      Content-Length:
      - '134'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": ["x"], "max_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"json:
        cannot unmarshal string into Go struct field MessagesRequest.messages of type
        struct { Role string \"json:\\\"role\\\"\"; Content json.RawMessage \"json:\\\"content\\\"\"
        }"},"request_id":"req_ebfab5392f6d1526ee4f2547"}'
    headers:
      Content-Length:
      - '292'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": 1}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"json:
        cannot unmarshal number into Go struct field MessagesRequest.messages of type
        []anthropic.ContentBlock"},"request_id":"req_bb94edda40b32ffb0507a719"}'
    headers:
      Content-Length:
      - '222'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": []}],
      "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"id":"msg_f10a7dcc80508c0527802df2","type":"message","role":"assistant","model":"fake-tools","content":null,"stop_reason":"stop_sequence","usage":{"input_tokens":0,"output_tokens":0}}

        '
    headers:
      Content-Length:
      - '185'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "text", "text": 1}]}], "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"json:
        cannot unmarshal number into Go struct field MessagesRequest.messages.text
        of type string"},"request_id":"req_322d8bfdb83e61d1ffe5cdc8"}'
    headers:
      Content-Length:
      - '209'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "image"}]}], "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"invalid
        image source"},"request_id":"req_5381e85613521a9e7424c11d"}'
    headers:
      Content-Length:
      - '134'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "image", "source": {"type": "url"}}]}], "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"invalid
        image source type: url. Only base64 images are supported."},"request_id":"req_6ba5d9d29e1c93fef923cd19"}'
    headers:
      Content-Length:
      - '179'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "image", "source": {"type": "base64", "data": "!"}}]}], "max_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"invalid
        base64 image data: illegal base64 data at input byte 0"},"request_id":"req_cf2c096252fac85e01bab5e0"}'
    headers:
      Content-Length:
      - '176'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "tool_use"}]}], "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"tool_use
        block missing required ''id'' field"},"request_id":"req_61ac4a18ea3b8af522fc7ad6"}'
    headers:
      Content-Length:
      - '156'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": [{"type":
      "tool_use", "id": "a"}]}], "max_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"tool_use
        block missing required ''name'' field"},"request_id":"req_8221cc3c3996b796a83c467d"}'
    headers:
      Content-Length:
      - '158'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "tools": [{"name": "a", "input_schema": 1}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"invalid
        input_schema for tool \"a\": json: cannot unmarshal number into Go value of
        type api.ToolFunctionParameters"},"request_id":"req_af2366072111eabdb23c9b1f"}'
    headers:
      Content-Length:
      - '229'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-plain", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "tools": [{"name": "get", "input_schema":
      {"type": "object"}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"registry.ollama.ai/library/fake-plain:latest
        does not support tools"},"request_id":"req_e6afd499802b316b547fabd2"}

        '
    headers:
      Content-Length:
      - '182'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "messages": [{"role": "user", "content": "Hi"}],
      "max_tokens": 2, "temperature": 0, "tool_choice": "auto"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"json:
        cannot unmarshal string into Go struct field MessagesRequest.tool_choice of
        type anthropic.ToolChoice"},"request_id":"req_5ce93338e6b55a5a1eb7dc38"}'
    headers:
      Content-Length:
      - '221'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"not_found_error","message":"model
        ''nope'' not found"},"request_id":"req_5b603439e3618e5abcdd6a67"}

        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Length:
      - '131'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "x:cloud", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      0, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: '{"model": 1, "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"json:
        cannot unmarshal number into Go struct field MessagesRequest.model of type
        string"},"request_id":"req_d43904df0242ef8702fe69c1"}'
    headers:
      Content-Length:
      - '201'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"not_found_error","message":"model
        ''nope'' not found"},"request_id":"req_54e1db28c48672d51f665748"}

        '
    headers:
      Content-Length:
      - '131'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"invalid
        model name"},"request_id":"req_179bc01b1584f6c1bd07ab10"}

        '
    headers:
      Content-Length:
      - '133'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "messages": [{"role": "user", "content": "Hi"}], "max_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"EOF"},"request_id":"req_c66d3a41771123e61aa20430"}'
    headers:
      Content-Length:
      - '117'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"unexpected
        EOF"},"request_id":"req_ab3571a341fdc4ebb47b1413"}'
    headers:
      Content-Length:
      - '128'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"json:
        cannot unmarshal array into Go value of type anthropic.MessagesRequest"},"request_id":"req_e81c400541fd754245247efd"}'
    headers:
      Content-Length:
      - '190'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/messages
  response:
    body:
      string: '{"type":"error","error":{"type":"invalid_request_error","message":"model
        is required"},"request_id":"req_e18ac07e7a3e2d48ea8031b7"}'
    headers:
      Content-Length:
      - '131'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"id":"resp_686628","object":"response","created_at":1798866339,"completed_at":1798866339,"status":"completed","incomplete_details":null,"model":"fake-tools","previous_response_id":null,"instructions":null,"output":[{"id":"msg_207996","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","text":"Hello!","annotations":[],"logprobs":[]}]}],"error":null,"tools":[],"tool_choice":"auto","truncation":"disabled","parallel_tool_calls":true,"text":{"format":{"type":"text"}},"top_p":1,"presence_penalty":0,"frequency_penalty":0,"top_logprobs":0,"temperature":0,"reasoning":null,"usage":{"input_tokens":10,"output_tokens":2,"total_tokens":12,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}},"max_output_tokens":2,"max_tool_calls":null,"store":false,"background":false,"service_tier":"default","metadata":{},"safety_identifier":null,"prompt_cache_key":null}

        '
    headers:
      Content-Length:
      - '929'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866339,"error":null,"frequency_penalty":0,"id":"resp_110051","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-tools","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":0,"type":"response.created"}


        event: response.in_progress

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866339,"error":null,"frequency_penalty":0,"id":"resp_110051","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-tools","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":1,"type":"response.in_progress"}


        event: response.output_item.added

        data: {"item":{"content":[],"id":"msg_673848","role":"assistant","status":"in_progress","type":"message"},"output_index":0,"sequence_number":2,"type":"response.output_item.added"}


        event: response.content_part.added

        data: {"content_index":0,"item_id":"msg_673848","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"","type":"output_text"},"sequence_number":3,"type":"response.content_part.added"}


        event: response.output_text.delta

        data: {"content_index":0,"delta":"Hello","item_id":"msg_673848","logprobs":[],"output_index":0,"sequence_number":4,"type":"response.output_text.delta"}


        event: response.output_text.delta

        data: {"content_index":0,"delta":"!","item_id":"msg_673848","logprobs":[],"output_index":0,"sequence_number":5,"type":"response.output_text.delta"}


        event: response.output_text.done

        data: {"content_index":0,"item_id":"msg_673848","logprobs":[],"output_index":0,"sequence_number":6,"text":"Hello!","type":"response.output_text.done"}


        event: response.content_part.done

        data: {"content_index":0,"item_id":"msg_673848","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"Hello!","type":"output_text"},"sequence_number":7,"type":"response.content_part.done"}


        event: response.output_item.done

        data: {"item":{"content":[{"annotations":[],"logprobs":[],"text":"Hello!","type":"output_text"}],"id":"msg_673848","role":"assistant","status":"completed","type":"message"},"output_index":0,"sequence_number":8,"type":"response.output_item.done"}


        event: response.completed

        data: {"response":{"background":false,"completed_at":1798866342,"created_at":1798866342,"error":null,"frequency_penalty":0,"id":"resp_110051","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-tools","object":"response","output":[{"content":[{"annotations":[],"logprobs":[],"text":"Hello!","type":"output_text"}],"id":"msg_673848","role":"assistant","status":"completed","type":"message"}],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"completed","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":{"input_tokens":10,"input_tokens_details":{"cached_tokens":0},"output_tokens":2,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":12}},"sequence_number":9,"type":"response.completed"}


        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "reasoning": {"effort": "low"}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"id":"resp_978819","object":"response","created_at":1798866342,"completed_at":1798866342,"status":"completed","incomplete_details":null,"model":"fake-thinking","previous_response_id":null,"instructions":null,"output":[{"id":"rs_resp_978819","type":"reasoning","summary":[{"type":"summary_text","text":"Hello!"}],"encrypted_content":"Hello!"},{"id":"msg_63449","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","text":"","annotations":[],"logprobs":[]}]}],"error":null,"tools":[],"tool_choice":"auto","truncation":"disabled","parallel_tool_calls":true,"text":{"format":{"type":"text"}},"top_p":1,"presence_penalty":0,"frequency_penalty":0,"top_logprobs":0,"temperature":0,"reasoning":{"effort":"low"},"usage":{"input_tokens":10,"output_tokens":2,"total_tokens":12,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}},"max_output_tokens":2,"max_tool_calls":null,"store":false,"background":false,"service_tier":"default","metadata":{},"safety_identifier":null,"prompt_cache_key":null}

        '
    headers:
      Content-Length:
      - '1061'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-thinking", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866342,"error":null,"frequency_penalty":0,"id":"resp_162564","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-thinking","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":0,"type":"response.created"}


        event: response.in_progress

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866342,"error":null,"frequency_penalty":0,"id":"resp_162564","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-thinking","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":1,"type":"response.in_progress"}


        event: response.output_item.added

        data: {"item":{"id":"rs_496456","summary":[],"type":"reasoning"},"output_index":0,"sequence_number":2,"type":"response.output_item.added"}


        event: response.reasoning_summary_text.delta

        data: {"delta":"Hello","item_id":"rs_496456","output_index":0,"sequence_number":3,"summary_index":0,"type":"response.reasoning_summary_text.delta"}


        event: response.reasoning_summary_text.delta

        data: {"delta":"!","item_id":"rs_496456","output_index":0,"sequence_number":4,"summary_index":0,"type":"response.reasoning_summary_text.delta"}


        event: response.reasoning_summary_text.done

        data: {"item_id":"rs_496456","output_index":0,"sequence_number":5,"summary_index":0,"text":"Hello!","type":"response.reasoning_summary_text.done"}


        event: response.output_item.done

        data: {"item":{"encrypted_content":"Hello!","id":"rs_496456","summary":[{"text":"Hello!","type":"summary_text"}],"type":"reasoning"},"output_index":0,"sequence_number":6,"type":"response.output_item.done"}


        event: response.completed

        data: {"response":{"background":false,"completed_at":1798866343,"created_at":1798866343,"error":null,"frequency_penalty":0,"id":"resp_162564","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-thinking","object":"response","output":[{"encrypted_content":"Hello!","id":"rs_496456","summary":[{"text":"Hello!","type":"summary_text"}],"type":"reasoning"}],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"completed","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":{"input_tokens":10,"input_tokens_details":{"cached_tokens":0},"output_tokens":2,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":12}},"sequence_number":7,"type":"response.completed"}


        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "instructions": "Be kind."}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"id":"resp_80552","object":"response","created_at":1798866344,"completed_at":1798866344,"status":"completed","incomplete_details":null,"model":"fake-tools","previous_response_id":null,"instructions":"Be
        kind.","output":[{"id":"msg_900576","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","text":"Hello!","annotations":[],"logprobs":[]}]}],"error":null,"tools":[],"tool_choice":"auto","truncation":"disabled","parallel_tool_calls":true,"text":{"format":{"type":"text"}},"top_p":1,"presence_penalty":0,"frequency_penalty":0,"top_logprobs":0,"temperature":0,"reasoning":null,"usage":{"input_tokens":18,"output_tokens":2,"total_tokens":20,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}},"max_output_tokens":2,"max_tool_calls":null,"store":false,"background":false,"service_tier":"default","metadata":{},"safety_identifier":null,"prompt_cache_key":null}

        '
    headers:
      Content-Length:
      - '934'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "input": "Hi", "max_output_tokens": 60, "temperature":
      0, "tools": [{"type": "function", "name": "get", "parameters": {"type": "object"}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"id":"resp_873272","object":"response","created_at":1798866354,"completed_at":1798866354,"status":"completed","incomplete_details":null,"model":"fake-caller","previous_response_id":null,"instructions":null,"output":[{"id":"fc_resp_873272_0","type":"function_call","status":"completed","call_id":"call_rbcvnjf7","name":"get","arguments":"{\"a\":\"b\"}"}],"error":null,"tools":[{"type":"function","name":"get","description":null,"strict":null,"parameters":{"type":"object"}}],"tool_choice":"auto","truncation":"disabled","parallel_tool_calls":true,"text":{"format":{"type":"text"}},"top_p":1,"presence_penalty":0,"frequency_penalty":0,"top_logprobs":0,"temperature":0,"reasoning":null,"usage":{"input_tokens":112,"output_tokens":22,"total_tokens":134,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}},"max_output_tokens":60,"max_tool_calls":null,"store":false,"background":false,"service_tier":"default","metadata":{},"safety_identifier":null,"prompt_cache_key":null}

        '
    headers:
      Content-Length:
      - '1008'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-caller", "input": "Hi", "max_output_tokens": 60, "temperature":
      0, "tools": [{"type": "function", "name": "get", "parameters": {"type": "object"}}],
      "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866357,"error":null,"frequency_penalty":0,"id":"resp_372807","incomplete_details":null,"instructions":null,"max_output_tokens":60,"max_tool_calls":null,"metadata":{},"model":"fake-caller","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[{"description":null,"name":"get","parameters":{"type":"object"},"strict":null,"type":"function"}],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":0,"type":"response.created"}


        event: response.in_progress

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866357,"error":null,"frequency_penalty":0,"id":"resp_372807","incomplete_details":null,"instructions":null,"max_output_tokens":60,"max_tool_calls":null,"metadata":{},"model":"fake-caller","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[{"description":null,"name":"get","parameters":{"type":"object"},"strict":null,"type":"function"}],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":1,"type":"response.in_progress"}


        event: response.output_item.added

        data: {"item":{"arguments":"","call_id":"call_m8lmdohg","id":"fc_385377_0","name":"get","status":"in_progress","type":"function_call"},"output_index":0,"sequence_number":2,"type":"response.output_item.added"}


        event: response.function_call_arguments.delta

        data: {"delta":"{\"a\":\"b\"}","item_id":"fc_385377_0","output_index":0,"sequence_number":3,"type":"response.function_call_arguments.delta"}


        event: response.function_call_arguments.done

        data: {"arguments":"{\"a\":\"b\"}","item_id":"fc_385377_0","output_index":0,"sequence_number":4,"type":"response.function_call_arguments.done"}


        event: response.output_item.done

        data: {"item":{"arguments":"{\"a\":\"b\"}","call_id":"call_m8lmdohg","id":"fc_385377_0","name":"get","status":"completed","type":"function_call"},"output_index":0,"sequence_number":5,"type":"response.output_item.done"}


        event: response.completed

        data: {"response":{"background":false,"completed_at":1798866358,"created_at":1798866358,"error":null,"frequency_penalty":0,"id":"resp_372807","incomplete_details":null,"instructions":null,"max_output_tokens":60,"max_tool_calls":null,"metadata":{},"model":"fake-caller","object":"response","output":[{"arguments":"{\"a\":\"b\"}","call_id":"call_m8lmdohg","id":"fc_385377_0","name":"get","status":"completed","type":"function_call"}],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":null,"safety_identifier":null,"service_tier":"default","status":"completed","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[{"description":null,"name":"get","parameters":{"type":"object"},"strict":null,"type":"function"}],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":{"input_tokens":112,"input_tokens_details":{"cached_tokens":0},"output_tokens":22,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":134}},"sequence_number":6,"type":"response.completed"}


        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 40, "temperature":
      0, "text": {"format": {"type": "json_schema", "name": "yes", "schema": {"type":
      "object", "properties": {"a": {"const": "yes"}}, "required": ["a"]}}}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"id":"resp_493040","object":"response","created_at":1798866360,"completed_at":1798866360,"status":"completed","incomplete_details":null,"model":"fake-tools","previous_response_id":null,"instructions":null,"output":[{"id":"msg_197855","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","text":"{\n  \"a\":
        \"yes\"\n}","annotations":[],"logprobs":[]}]}],"error":null,"tools":[],"tool_choice":"auto","truncation":"disabled","parallel_tool_calls":true,"text":{"format":{"type":"json_schema","name":"yes","schema":{"type":"object","properties":{"a":{"const":"yes"}},"required":["a"]}}},"top_p":1,"presence_penalty":0,"frequency_penalty":0,"top_logprobs":0,"temperature":0,"reasoning":null,"usage":{"input_tokens":10,"output_tokens":12,"total_tokens":22,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}},"max_output_tokens":40,"max_tool_calls":null,"store":false,"background":false,"service_tier":"default","metadata":{},"safety_identifier":null,"prompt_cache_key":null}

        '
    headers:
      Content-Length:
      - '1046'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": null, "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"id":"resp_792044","object":"response","created_at":1798866360,"completed_at":1798866360,"status":"completed","incomplete_details":null,"model":"fake-tools","previous_response_id":null,"instructions":null,"output":[{"id":"msg_136995","type":"message","status":"completed","role":"assistant","content":[{"type":"output_text","text":"","annotations":[],"logprobs":[]}]}],"error":null,"tools":[],"tool_choice":"auto","truncation":"disabled","parallel_tool_calls":true,"text":{"format":{"type":"text"}},"top_p":1,"presence_penalty":0,"frequency_penalty":0,"top_logprobs":0,"temperature":0,"reasoning":null,"usage":{"input_tokens":0,"output_tokens":0,"total_tokens":0,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}},"max_output_tokens":2,"max_tool_calls":null,"store":false,"background":false,"service_tier":"default","metadata":{},"safety_identifier":null,"prompt_cache_key":null}

        '
    headers:
      Content-Length:
      - '921'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "input": 1, "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"input must be a string or array: json: cannot
        unmarshal number into Go value of type []json.RawMessage","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '182'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [1], "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"input[0]: json: cannot unmarshal number into Go
        value of type struct { Type string \"json:\\\"type\\\"\"; Role string \"json:\\\"role\\\"\"
        }","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '221'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [{}], "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"input[0]: input item missing required ''type''
        field","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '130'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [{"type": "x"}], "max_output_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"input[0]: unknown input item type: \"x\"","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '120'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [{"role": "user", "content": 1}], "max_output_tokens":
      2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"input[0]: content must be a string or array: json:
        cannot unmarshal number into Go value of type []json.RawMessage","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '194'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [{"role": "user", "content": [{"type":
      "x"}]}], "max_output_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"input[0]: content[0]: unknown content type: x","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '125'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [{"type": "function_call", "name": "a",
      "arguments": "x"}], "max_output_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"failed to parse function call arguments: invalid
        character ''x'' looking for beginning of value","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '173'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": [{"type": "function_call_output", "output":
      1}], "max_output_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"input[0]: output must be a string or array: json:
        cannot unmarshal number into Go value of type []json.RawMessage","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '193'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "tools": [{"type": "function", "name": "a", "parameters": {"type": 1}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"failed to unmarshal tool parameters: json: cannot
        unmarshal number into Go struct field ToolFunctionParameters.type of type
        string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '210'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-plain", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "tools": [{"type": "function", "name": "get", "parameters": {"type": "object"}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"registry.ollama.ai/library/fake-plain:latest does
        not support tools","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '148'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "reasoning": {"effort": "low"}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"\"fake-tools\" does not support thinking","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '121'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "reasoning": {"effort": "x"}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"invalid reasoning value: \"x\" (must be \"high\",
        \"medium\", \"low\", \"max\", or \"none\")","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '172'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "input": "Hi", "max_output_tokens": 2, "temperature":
      0, "reasoning": {"effort": "none"}, "stream": true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: 'event: response.created

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866361,"error":null,"frequency_penalty":0,"id":"resp_279753","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-tools","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":{"effort":"none","summary":null},"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":0,"type":"response.created"}


        event: response.in_progress

        data: {"response":{"background":false,"completed_at":null,"created_at":1798866361,"error":null,"frequency_penalty":0,"id":"resp_279753","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-tools","object":"response","output":[],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":{"effort":"none","summary":null},"safety_identifier":null,"service_tier":"default","status":"in_progress","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":null},"sequence_number":1,"type":"response.in_progress"}


        event: response.output_item.added

        data: {"item":{"content":[],"id":"msg_392896","role":"assistant","status":"in_progress","type":"message"},"output_index":0,"sequence_number":2,"type":"response.output_item.added"}


        event: response.content_part.added

        data: {"content_index":0,"item_id":"msg_392896","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"","type":"output_text"},"sequence_number":3,"type":"response.content_part.added"}


        event: response.output_text.delta

        data: {"content_index":0,"delta":"Hello","item_id":"msg_392896","logprobs":[],"output_index":0,"sequence_number":4,"type":"response.output_text.delta"}


        event: response.output_text.delta

        data: {"content_index":0,"delta":"!","item_id":"msg_392896","logprobs":[],"output_index":0,"sequence_number":5,"type":"response.output_text.delta"}


        event: response.output_text.done

        data: {"content_index":0,"item_id":"msg_392896","logprobs":[],"output_index":0,"sequence_number":6,"text":"Hello!","type":"response.output_text.done"}


        event: response.content_part.done

        data: {"content_index":0,"item_id":"msg_392896","output_index":0,"part":{"annotations":[],"logprobs":[],"text":"Hello!","type":"output_text"},"sequence_number":7,"type":"response.content_part.done"}


        event: response.output_item.done

        data: {"item":{"content":[{"annotations":[],"logprobs":[],"text":"Hello!","type":"output_text"}],"id":"msg_392896","role":"assistant","status":"completed","type":"message"},"output_index":0,"sequence_number":8,"type":"response.output_item.done"}


        event: response.completed

        data: {"response":{"background":false,"completed_at":1798866361,"created_at":1798866361,"error":null,"frequency_penalty":0,"id":"resp_279753","incomplete_details":null,"instructions":null,"max_output_tokens":2,"max_tool_calls":null,"metadata":{},"model":"fake-tools","object":"response","output":[{"content":[{"annotations":[],"logprobs":[],"text":"Hello!","type":"output_text"}],"id":"msg_392896","role":"assistant","status":"completed","type":"message"}],"parallel_tool_calls":true,"presence_penalty":0,"previous_response_id":null,"prompt_cache_key":null,"reasoning":{"effort":"none","summary":null},"safety_identifier":null,"service_tier":"default","status":"completed","store":false,"temperature":0,"text":{"format":{"type":"text"}},"tool_choice":"auto","tools":[],"top_logprobs":0,"top_p":1,"truncation":"disabled","usage":{"input_tokens":10,"input_tokens_details":{"cached_tokens":0},"output_tokens":2,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":12}},"sequence_number":9,"type":"response.completed"}


        '
    headers:
      Cache-Control:
      - no-cache
      Connection:
      - keep-alive
      Content-Type:
      - text/event-stream
      Transfer-Encoding:
      - chunked
    status:
      code: 200
      message: OK
- request:
    body: '{"model": 1, "input": "Hi", "max_output_tokens": 2, "temperature": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal number into Go struct field
        ResponsesRequest.model of type string","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '168'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "nope", "input": "Hi", "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"model ''nope'' not found","type":"not_found_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '97'
      Content-Type:
      - application/json
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "a b", "input": "Hi", "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"invalid model name","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '99'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "x:cloud", "input": "Hi", "max_output_tokens": 2, "temperature":
      0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":"ollama cloud is disabled: remote model is unavailable"}'
    headers:
      Content-Length:
      - '65'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 403
      message: Forbidden
- request:
    body: ''
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '83'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"unexpected EOF","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '94'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '[]'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"json: cannot unmarshal array into Go value of
        type openai.ResponsesRequest","type":"invalid_request_error","param":null,"code":null}}'
    headers:
      Content-Length:
      - '154'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/v1/responses
  response:
    body:
      string: '{"error":{"message":"model is required","type":"invalid_request_error","param":null,"code":null}}

        '
    headers:
      Content-Length:
      - '98'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "fake-tools", "options": {"temperature": 0, "num_predict": 2,
      "num_ctx": 64}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:06:02.376847007Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"load"}'
    headers:
      Content-Length:
      - '145'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/ps
  response:
    body:
      string: '{"models":[{"name":"fake-tools:latest","model":"fake-tools:latest","size":387239680,"digest":"7028f34ae2753393a900c5c4cc7779d81c4cb0f7b46358b4b6cf91a4647cfbd2","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"361.82M","quantization_level":"Q8_0"},"expires_at":"2027-01-02T05:11:02.376993596Z","size_vram":0,"context_length":64}]}'
    headers:
      Content-Length:
      - '381'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "options": {"temperature": 0, "num_predict": 2,
      "num_ctx": 9000}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:06:03.428142785Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"load"}'
    headers:
      Content-Length:
      - '145'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/ps
  response:
    body:
      string: '{"models":[{"name":"fake-tools:latest","model":"fake-tools:latest","size":720162560,"digest":"7028f34ae2753393a900c5c4cc7779d81c4cb0f7b46358b4b6cf91a4647cfbd2","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"361.82M","quantization_level":"Q8_0"},"expires_at":"2027-01-02T05:11:03.428405742Z","size_vram":0,"context_length":8192}]}'
    headers:
      Content-Length:
      - '383'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-tools", "num_ctx": 64}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-tools","created_at":"2027-01-02T05:06:04.614907728Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"load"}'
    headers:
      Content-Length:
      - '145'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: null
    headers: {}
    method: GET
    uri: http://127.0.0.1:11434/api/ps
  response:
    body:
      string: '{"models":[{"name":"fake-tools:latest","model":"fake-tools:latest","size":552390400,"digest":"7028f34ae2753393a900c5c4cc7779d81c4cb0f7b46358b4b6cf91a4647cfbd2","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"361.82M","quantization_level":"Q8_0"},"expires_at":"2027-01-02T05:11:04.615044532Z","size_vram":0,"context_length":4096}]}'
    headers:
      Content-Length:
      - '383'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-plain", "keep_alive": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"model":"fake-plain","created_at":"2027-01-02T05:06:04.638141569Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"unload"}'
    headers:
      Content-Length:
      - '147'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "fake-plain", "keep_alive": 0}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/generate
  response:
    body:
      string: '{"model":"fake-plain","created_at":"2027-01-02T05:06:04.765624847Z","response":"","done":true,"done_reason":"unload"}'
    headers:
      Content-Length:
      - '117'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"source": "fake-tools", "destination": "me/twin:1"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/copy
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '0'
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "me/twin:1"}'
    headers: {}
    method: DELETE
    uri: http://127.0.0.1:11434/api/delete
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '0'
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "me/twin:1"}'
    headers: {}
    method: DELETE
    uri: http://127.0.0.1:11434/api/delete
  response:
    body:
      string: '{"error":"model ''me/twin:1'' not found"}'
    headers:
      Content-Length:
      - '39'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"model": "small", "from": "fake-tools", "parameters": {"num_ctx": 64},
      "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/create
  response:
    body:
      string: '{"status":"success"}'
    headers:
      Content-Length:
      - '20'
      Content-Type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "small", "truncate": false, "messages": [{"role": "user", "content":
      "one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two one two one two one two one two one two one two one
      two one two one two one two one two one two one two one two one two one two
      one two one two one two "}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"the input length exceeds the context length"}'
    headers:
      Content-Type:
      - application/json
      Transfer-Encoding:
      - chunked
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "small"}'
    headers: {}
    method: DELETE
    uri: http://127.0.0.1:11434/api/delete
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '0'
    status:
      code: 200
      message: OK
- request:
    body: '{"source": "nope", "destination": "b"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/copy
  response:
    body:
      string: '{"error":"model \"nope\" not found"}'
    headers:
      Content-Length:
      - '36'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"source": "fake-tools", "destination": "a b"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/copy
  response:
    body:
      string: '{"error":"destination \"a b\" is invalid"}'
    headers:
      Content-Length:
      - '42'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "empty", "stream": false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/create
  response:
    body:
      string: '{"error":"neither ''from'' or ''files'' was specified"}'
    headers:
      Content-Length:
      - '51'
      Content-Type:
      - application/json
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "empty", "from": "a b"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/create
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Type:
      - application/json
      Transfer-Encoding:
      - chunked
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "a b"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/pull
  response:
    body:
      string: '{"error":"invalid model name"}'
    headers:
      Content-Length:
      - '30'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/push
  response:
    body:
      string: '{"error":"model is required"}'
    headers:
      Content-Length:
      - '29'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": "a b"}'
    headers: {}
    method: DELETE
    uri: http://127.0.0.1:11434/api/delete
  response:
    body:
      string: '{"error":"name \"a b\" is invalid"}'
    headers:
      Content-Length:
      - '35'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: '{"model": ""}'
    headers: {}
    method: DELETE
    uri: http://127.0.0.1:11434/api/delete
  response:
    body:
      string: '{"error":"model is required"}'
    headers:
      Content-Length:
      - '29'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 400
      message: Bad Request
- request:
    body: null
    headers:
      Host:
      - example.test
    method: GET
    uri: http://127.0.0.1:11434/
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '0'
    status:
      code: 403
      message: Forbidden
- request:
    body: null
    headers:
      Origin:
      - http://localhost:3000
    method: GET
    uri: http://127.0.0.1:11434/api/version
  response:
    body:
      string: '{"version":"0.24.0"}'
    headers:
      Access-Control-Allow-Origin:
      - http://localhost:3000
      Content-Length:
      - '20'
      Content-Type:
      - application/json; charset=utf-8
      Vary:
      - Origin
    status:
      code: 200
      message: OK
- request:
    body: null
    headers:
      Origin:
      - http://example.test
    method: GET
    uri: http://127.0.0.1:11434/api/version
  response:
    body:
      string: ''
    headers:
      Content-Length:
      - '0'
    status:
      code: 403
      message: Forbidden
- request:
    body: null
    headers:
      Origin:
      - http://localhost:3000
    method: OPTIONS
    uri: http://127.0.0.1:11434/api/version
  response:
    body:
      string: ''
    headers:
      Access-Control-Allow-Headers:
      - Authorization,Content-Type,User-Agent,Accept,X-Requested-With,Openai-Beta,X-Stainless-Arch,X-Stainless-Async,X-Stainless-Custom-Poll-Interval,X-Stainless-Helper-Method,X-Stainless-Lang,X-Stainless-Os,X-Stainless-Package-Version,X-Stainless-Poll-Helper,X-Stainless-Retry-Count,X-Stainless-Runtime,X-Stainless-Runtime-Version,X-Stainless-Timeout
      Access-Control-Allow-Methods:
      - GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS
      Access-Control-Allow-Origin:
      - http://localhost:3000
      Access-Control-Max-Age:
      - '43200'
      Allow:
      - HEAD, GET
      Vary:
      - Origin
      - Access-Control-Request-Method
      - Access-Control-Request-Headers
    status:
      code: 204
      message: No Content
- request:
    body: null
    headers:
      Origin:
      - http://example.test
    method: OPTIONS
    uri: http://127.0.0.1:11434/api/version
  response:
    body:
      string: ''
    headers:
      Allow:
      - HEAD, GET
      Content-Length:
      - '0'
    status:
      code: 403
      message: Forbidden
- request:
    body: '{"model": "fake-plain", "messages": [{"role": "user", "content": "Hi"}],
      "stream": false, "format": {"type": "string", "maxLength": 3000}}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:11434/api/chat
  response:
    body:
      string: '{"error":"model runner has unexpectedly stopped, this may be due to
        resource limitations or an internal error, check ollama server logs for details"}'
    headers:
      Content-Length:
      - '149'
      Content-Type:
      - application/json; charset=utf-8
    status:
      code: 500
      message: Internal Server Error
version: 1
