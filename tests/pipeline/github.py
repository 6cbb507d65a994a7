"""As much of GitHub's GraphQL API as gh needs to open a pull request.

gh speaks plain HTTP to the host github.localhost, and this server is its proxy, so no name is looked up.
"""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

HOST = "github.localhost"


class GitHub:
    def __init__(self):
        self.pull_requests, self.failing, self.variables = [], "", {}

    def answer(self, query, variables):
        if "createPullRequest" in query:
            self.pull_requests.append(variables["input"])
            return {"createPullRequest": {"pullRequest": {"id": "PR_1", "url": f"http://{HOST}/pull/1"}}}
        if "pullRequests(" in query:
            return {"repository": {"pullRequests": {"nodes": list(map(self._listed, self.pull_requests))}}}
        owner, name = variables.get("owner"), variables.get("name")
        repository = {"id": f"{owner}/{name}", "name": name, "owner": {"login": owner}}
        return {"repository": repository | {"defaultBranchRef": {"name": "main"}, "viewerPermission": "READ"}}

    def _listed(self, made):
        owner, _, branch = made["headRefName"].rpartition(":")
        head = {
            "headRefName": branch,
            "headRepositoryOwner": {"login": owner},
            "isCrossRepository": bool(owner),
        }
        return head | {"state": "OPEN", "baseRefName": made["baseRefName"], "url": f"http://{HOST}/pull/1"}


@contextmanager
def mock_github():
    """A request that holds the text in `failing` gets a 502. `variables` point gh here."""
    github = GitHub()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if github.failing and github.failing in asked["query"]:
                return self.send_error(502)
            body = json.dumps({"data": github.answer(asked["query"], asked.get("variables") or {})}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{server.server_port}")
        github.variables = proxies | {
            "GH_HOST": HOST,
            "GH_TOKEN": "made-up-token",
            "GH_NO_UPDATE_NOTIFIER": "1",
        }
        try:
            yield github
        finally:
            server.shutdown()
