"""What a report's page holds, and text that must stay text in it."""

import base64
import json
import re
import zlib

HOSTILE = " </script><img src=x onerror=\"document.title='run'\"> {{ 7 * 7 }} & <!--"


def packed_dialogs(page):
    batches = re.findall('class="batch">(.*?)</script>', page.read_text(encoding="utf-8"))
    return [row for batch in batches for row in json.loads(zlib.decompress(base64.b64decode(batch)))]
