import json
import random

from host_app.models.encoding import Base64
from host_app.system import json_steps
from tests.support.media import b64


def test_each_medium_lands_whole_in_its_own_place():
    small, large = b"ab", random.Random(1).randbytes(1_000_001)
    body = {"z": Base64(large, 'data:"é,'), "a": ["记\ud83d", Base64(small), Base64(b"")]}
    assert json.loads(json_steps.dumps(body)) == {"z": f'data:"é,{b64(large)}', "a": ["记\ud83d", b64(small), ""]}
