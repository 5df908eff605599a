"""Recognises column names that hint at ids. A name never decides a split: it only says that a column is no factor."""

import re
from collections.abc import Callable, Iterable

_SUBJECT_NAME = re.compile(
    r"^(patient|subject|subj|participant|person|individual|volunteer|proband|speaker|animal|mouse|rat|specimen)"
    r"[\W_]?(id|no|nr|number|num|code|name|#)?\.?$|^(患者|病人|受试者|被试)(编?号|id|姓名)?$|病[历案]号|住院号",
    re.IGNORECASE,
)
_GROUP_NAME = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^(p|sub|user|sample|case)id$|^(sample|case)[\W_]?(no|number|code|#)\.?$)"
    r"|[a-z\u4e00-\u9fff](ID|Id)$|编号|[学工样证]号"
)


# As Minitab, Design-Expert and JMP save a design, in English and in Chinese.
_DESIGN_NAME = re.compile(
    r"(std|standard|run|random)[\W_]?(order|no\.?)|std|(pt|point|space|build)[\W_]?type|center[\W_]?pt"
    r"|(标准|运行|试验|实验)顺?序号?|(试验|实验)号|点类型|中心点",
    re.IGNORECASE,
)
_BLOCK_NAME = re.compile(r"blocks?|区组", re.IGNORECASE)
_LEVEL_SIGNS = re.compile(r"0|[-+−\daA]{2,}")


def is_bookkeeping_of_design(name: str, all_names: Iterable[str]) -> bool:
    """Return whether the name is one that software for designed experiments adds, such as RunOrder or PtType.

    Beside those, Blocks is one too. No later run is in one of the blocks, so a model must do without them.
    """
    names = all_names if _BLOCK_NAME.fullmatch(name.strip()) else [name]
    return any(_DESIGN_NAME.fullmatch(each.strip()) for each in names)


def is_pattern_of_design(name: str, read_cells: Callable[[], Iterable[str]]) -> bool:
    """Return whether a column repeats each run's levels in signs, as JMP's Pattern does. Other patterns are factors."""
    return name.strip().lower() in ("pattern", "模式") and all(map(_LEVEL_SIGNS.fullmatch, read_cells()))


def is_named_like_subjects(name: str) -> bool:
    """Return whether a column's name suggests that it tells whose row it is, as a subject's or group's id does."""
    return bool(_SUBJECT_NAME.search(name) or _GROUP_NAME.search(name))
