"""The page for a browser that lacks the token. It can load nothing, so it carries its own style."""

import base64
import hashlib

from starlette.responses import HTMLResponse, Response

_STYLE = """
body { max-width: 26em; margin: 15vh auto; padding: 0 20px; background: #0d1014; color: #eef1f5;
  font: 16px/1.5 system-ui, sans-serif }
form { display: flex; gap: 8px }
input, button { min-width: 0; padding: 11px 14px; border-radius: 10px; font: inherit }
input { flex: 1; border: 1px solid #3a4352; background: none }
button { border: 0; background: #4ade9c; color: #0b1410; font-weight: 700 }
"""
_PAGE = """<!doctype html>
<html lang="en-GB">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>edge-learn</title>
<style>{style}</style>
<h1>{heading}</h1>
<p>Open the link that edge-learn printed when it started, or paste its token here. The token changes
at each start, unless it is kept with <code>--token-file</code>.</p>
<form action="/">
<input name="token" type="password" aria-label="Token" placeholder="Token" required autofocus>
<button>Open</button>
</form>
</html>"""
_DIGEST = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_DIGEST}'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


def ask_for_token(*, wrong: bool) -> Response:
    heading = "That token is wrong or out of date" if wrong else "This device needs its token"
    page = _PAGE.format(style=_STYLE, heading=heading)
    return HTMLResponse(page, 401, {"Content-Security-Policy": _POLICY})
