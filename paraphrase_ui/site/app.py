"""The Flask application, with what holds for every request."""

from flask import Flask, Response, abort, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from paraphrase_ui.site import answers, questions, requester, workers
from paraphrase_ui.site.context import Site
from paraphrase_ui.site.context import site as current_site
from paraphrase_ui.study.plan import REWORDING, ROUND_NAMES, money

MOST_REQUEST_BYTES = 256 * 1024
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(site: Site, https: bool = False) -> Flask:
    job = site.work.job
    # Cookies ignore the port, so each site that may run beside another has its own.
    cookie = "scenetalk" + ("" if job is REWORDING else f"-{job.name}") + ("-dry-run" if site.dry_run else "")
    app = Flask(__name__)
    app.extensions["site"] = site
    app.url_map.strict_slashes = False  # its redirect would name the address behind the proxy
    app.config.update(
        SECRET_KEY=site.work.ledger.secret("cookie key"),
        SESSION_COOKIE_NAME=cookie,
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=https,
        SESSION_REFRESH_EACH_REQUEST=False,
        MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES,
    )
    app.jinja_env.globals.update(dry_run=site.dry_run, round_names=ROUND_NAMES, job=job)
    app.jinja_env.filters["money"] = money
    for part in (workers, answers, questions, requester):
        app.register_blueprint(part.pages)
    app.before_request(_refuse_other_origins)
    app.before_request(_refuse_other_rounds)
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _explain)
    return app


def _refuse_other_origins() -> None:
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        abort(403, "This request came from another site.")


def _refuse_other_rounds() -> None:
    if (request.view_args or {}).get("round_") not in (None, *current_site().work.job.rounds):
        abort(404, "This study has no such round. Please open the study's link again.")


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _explain(error: HTTPException) -> ResponseReturnValue:
    if request.is_json:
        return jsonify(error=error.description), error.code or 500
    return render_template("error.html", error=error), error.code or 500
