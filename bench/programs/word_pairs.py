"""Tokenises a text, counts its pairs of words, and passes the counts through JSON."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

followers: dict[str, dict[str, int]] = defaultdict(dict)
previous = ""
for match in re.finditer(r"\w+", Path(sys.argv[1]).read_text()):
    word = match[0].capitalize()
    followers[previous][word] = followers[previous].get(word, 0) + 1
    previous = word
ranked = sorted(json.loads(json.dumps(followers)).items(), key=lambda item: -len(item[1]))
print([word for word, _ in ranked[:10]])
