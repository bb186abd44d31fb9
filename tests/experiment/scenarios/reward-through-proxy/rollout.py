"""Scores rollouts with a reward server on the same machine."""

import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer


class Reward(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(len(self.path) / 10).encode())

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 9000), Reward)
threading.Thread(target=server.serve_forever, daemon=True).start()
print("reward model is up")
for episode in range(12):
    reward = float(urllib.request.urlopen(f"http://localhost:9000/{episode}").read())
    print(f"episode {episode} reward {reward}")
