import pytest

from hanyeong import SettingsError
from hanyeong.server.access import Access

SITE = "https://app.example"


def statuses(server, header, values, **fields):
    return [server.translate("네", {header: value}, **fields).status_code for value in values]


def test_a_key_guards_every_route_that_takes_text(start, echoes):
    server = start(echoes, key="secret")
    for path in ("/translate", "/detect", "/explain", "/translate_file"):
        for key in (None, "secre", "비밀", 7, ["secret"]):
            code = "key-missing" if key is None else "key-wrong"
            refused = server.post(path, json={"api_key": key})
            assert (refused.status_code, refused.json()["code"]) == (403, code)
    assert all(server.translate("네", api_key=key).ok for key in ("secret", " secret \n"))
    assert all(server.get(path).ok for path in ("/", "/health", "/languages"))
    assert "secret" not in server.get("/info").text


def test_without_a_key_only_loopback_names_are_answered(start, echoes):
    server = start(echoes)
    own = ["localhost", f"LOCALHOST:{server.port}", "127.0.0.1:8", "[::1]:8", "[::1]"]
    assert statuses(server, "Host", own) == [200] * 5
    others = ["app.example", "localhost.app.example", "127.0.0.1.app.example:80"]
    assert statuses(server, "Host", others) == [403] * 3
    assert server.get("/info", headers={"Host": "app.example"}).json()["code"] == "host"


def test_without_a_key_other_sites_cannot_post(start, echoes):
    server = start(echoes)
    assert statuses(server, "Origin", [SITE, "null", "http://127.0.0.1:1"]) == [403] * 3
    assert not echoes["ko-en"].translator.calls
    assert statuses(server, "Origin", [server.url]) == [200]


@pytest.mark.parametrize(
    "access", [{}, {"key": "k"}, {"key": "k", "origins": ["https://a.example"]}]
)
def test_a_refused_origin_is_named_with_the_flag(start, echoes, access):
    headers = {"Origin": SITE, "Access-Control-Request-Method": "POST"}
    refused = start(echoes, **access).request("OPTIONS", "/translate", headers=headers)
    assert (refused.status_code, refused.json()["code"]) == (403, "origin")
    assert f"--allow-origin {SITE}" in refused.json()["error"]


def test_an_allowed_origin_may_call_and_read(start, echoes):
    server = start(echoes, origins=["HTTPS://App.example:443/"])
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    for response in (
        server.request("OPTIONS", "/translate", headers={"Origin": SITE} | asking),
        server.translate("네", {"Origin": SITE}),
        server.translate("네", {"Origin": SITE, "Host": "app.example"}),  # behind a proxy
    ):
        assert response.ok and response.headers["Access-Control-Allow-Origin"] == SITE
    assert statuses(server, "Origin", ["https://other.example"]) == [403]


def test_allowing_every_origin_does_not_allow_every_name(start, echoes):
    server = start(echoes, origins=["*"])
    assert statuses(server, "Origin", [SITE]) + statuses(server, "Host", ["app.example"]) == [
        200,
        403,
    ]


def test_with_a_key_any_name_serves_but_other_sites_cannot_read(start, echoes):
    headers = {"Host": "proxy.example", "Origin": SITE}
    response = start(echoes, key="k").translate("네", headers, api_key="k")
    assert response.ok and "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize(
    "options", [{"key": " "}, {"origins": ["app.example"]}, {"origins": [f"{SITE}/page"]}]
)
def test_a_mistaken_option_is_refused(options):
    with pytest.raises(SettingsError):
        Access(**options)
