"""Runs `takt snippet`."""

import json

import jsonschema

from conftest import ROOT

SCHEMA = json.loads((ROOT / "schemas" / "snippet.schema.json").read_text())


def estimate(takt, *arguments, cpu="skylake", **options):
    document = takt.json("snippet", "--cpu", cpu, *arguments, **options)
    jsonschema.validate(document, SCHEMA)
    return document["results"]


def each(option, *values):
    return [word for value in values for word in (option, value)]
