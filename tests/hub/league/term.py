"""A class of 30 in six teams, and their league on a real server, with Ray, TLS and the sandbox."""

import contextlib
import csv
import io
import json
import re
import socket
import ssl
import urllib.request

from delve_arena.v1 import league_pb2 as pb
from delve_arena.v1.league_pb2_grpc import LeagueStub
from delve_bots.sdk.channels import Server
from delve_hub.league import League
from tests.hub.league.builders import with_rules
from tests.server.remote import bearer
from tests.support import delve, make_certificate, serving, wait_for

TEAMS = ("Red", "Blue", "Green", "Gold", "Grey", "White")
PEOPLE = [
    {"Name": f"Student {team} {letter}", "Email": f"{key}@example.org", "ID": key, "Team": team}
    for number, team in enumerate(TEAMS, 1)
    for letter in "ABCDE"
    if (key := f"s2027{number}{letter.lower()}")
]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class Term(contextlib.ExitStack):
    """What the organiser and the students have at hand. Closing it ends the server."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.home, self.log = folder, folder / "league", folder / "log"
        rules = {"move_time": "30s", "start_time": "120s", "remote_bots": True, "upload_mb": 1}
        with_rules(League.create(self.home, games=["fortune"]), **rules).db.close()
        self.certificate, self._key = make_certificate(folder)
        # This does not listen, so the server can take the port, but nobody else is given it by chance.
        reserved = self.enter_context(socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        self.port = reserved.getsockname()[1]
        self.channel = self.enter_context(Server(f"127.0.0.1:{self.port}", self.certificate).channel())
        self.stub = LeagueStub(self.channel)
        self.tokens = {}
        """By each person's ID. A team's name stands for its first member."""

    def start(self):
        flags = f"--league={self.home}", f"--port={self.port}", "--workers=1", "--thinkers=1"
        tls = f"--tls-cert={self.certificate}", f"--tls-key={self._key}"
        with self.log.open("a") as log:
            _, self.server = self.enter_context(serving(*flags, *tls, "--metrics-port=0", stdout=log))
        self.site = re.search(r"https://[^\s/]+", self.server.said)[0] + "/"

    def organise(self, command, *words, **options):
        """Runs one of the organiser's commands."""
        return delve("league", command, self.home, *words, input="", **options)

    def status(self):
        return json.loads(self.organise("status", "--json").stdout)

    def marks(self, *flags, baselines=("easy", "greedy")):
        """Returns the rows of `delve league marks`, by ID."""
        thresholds = [f"--threshold={baseline}=20%" for baseline in baselines]
        rows = rows_of(self.organise("marks", "--matches=20", "--workers=1", *thresholds, *flags).stdout)
        return {row["id"]: row for row in rows}

    def flags(self, caller=None):
        token = [f"--token={self.tokens[caller]}"] if caller else []
        return f"--server=127.0.0.1:{self.port}", f"--ca={self.certificate}", *token

    def call(self, rpc, caller=None, **fields):
        request, metadata = getattr(pb, f"{rpc}Request")(**fields), bearer(self.tokens.get(caller, caller))
        return getattr(self.stub, rpc)(request, metadata=metadata, timeout=120, wait_for_ready=True)

    def submit(self, caller, data):
        parts = iter([pb.SubmitRequest(bot="bot", data=data)])
        return self.stub.Submit(parts, metadata=bearer(self.tokens[caller]), wait_for_ready=True)

    def line(self, team):
        lines = self.call("GetStandings").standings
        return next((line for line in lines if line.version.author == team), pb.Standing())

    def wait_for(self, condition):
        """Fails as soon as the server logs a warning, which is likely to say why the wait would not end."""

        def check():
            assert self.warnings() == []
            return condition()

        return wait_for(check)

    def warnings(self):
        return [event for event in self.events() if event["level"] != "info"]

    def await_rating(self, team, number=1):
        self.wait_for(lambda: (line := self.line(team)).version.number == number and line.rating.matches)

    def fetch(self, address):
        context = ssl.create_default_context(cafile=self.certificate)
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        with urllib.request.build_opener(*handlers).open(address) as response:
            return response.read().decode()

    def events(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
