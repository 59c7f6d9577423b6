import sys

import httpx2
import psutil

from biopsybench.paths import APP_ROOT
from tests.browser.driving import running_server


def test_streamlit_run_has_the_same_guard_and_safe_defaults_from_any_folder(tmp_path):
    # `running_server` ends the command with `--port N`, which Streamlit knows by another name.
    start = "import sys, streamlit.web.cli as cli; cli.main(['run', sys.argv[1], '--server.port', sys.argv[3]])"
    with running_server(tmp_path / "home", command=[sys.executable, "-c", start, APP_ROOT / "app.py"]) as server:
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        with httpx2.Client(base_url=server.url, trust_env=False, follow_redirects=True) as browser:
            assert browser.get("/health").json()["status"] == "ok"
            assert "default-src 'self'" in browser.get(server.owner_link).headers["content-security-policy"]
            assert [name for name in browser.cookies if name.endswith("-owner")]
            assert browser.get("/_stcore/metrics").status_code == 404
