"""Column names that hint at ids. A name never decides a split: it only says that a column is no factor."""

import re

_SUBJECT_NAME = re.compile(
    r"^(patient|subject|subj|participant|person|individual|volunteer|proband|speaker|animal|mouse|rat|specimen)"
    r"[\W_]?(id|no|nr|number|num|code|name|#)?\.?$|^(患者|病人|受试者|被试)(编?号|id|姓名)?$|病[历案]号|住院号",
    re.IGNORECASE,
)
_GROUP_NAME = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^(p|sub|user|sample|case)id$|^(sample|case)[\W_]?(no|number|code|#)\.?$)"
    r"|[a-z\u4e00-\u9fff](ID|Id)$|编号|[学工样证]号"
)


def is_named_like_subjects(name: str) -> bool:
    return bool(_SUBJECT_NAME.search(name) or _GROUP_NAME.search(name))
