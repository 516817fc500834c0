"""Prints a SAM template as the plain CloudFormation that AWS would deploy."""

import json
import sys
from pathlib import Path

from samtranslator.model.exceptions import InvalidDocumentException
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse


def expand(path: Path) -> str:
    template = yaml_parse(path.read_text())
    # What `sam deploy` does once it has uploaded the code.
    template["Globals"]["Function"]["CodeUri"] = "s3://bucket/code.zip"
    try:
        return json.dumps(Translator({}, Parser()).translate(template, {}))
    except InvalidDocumentException as invalid:
        sys.exit("\n".join(cause.message for cause in invalid.causes))


print(expand(Path(sys.argv[1])))
