"""The annotation site: workers' pages, the calls that they make, and the requester's page."""

from paraphrase_ui.site.app import MOST_REQUEST_BYTES, create_app
from paraphrase_ui.site.content import default_files, read_content
from paraphrase_ui.site.context import Site
