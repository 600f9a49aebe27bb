"""The builtins that are written in jq. Each is parsed when a program first uses it."""

import re

_SOURCE = r"""
def select(f): if f then . else empty end;
def map_values(f): .[] |= f;
def with_entries(f): [to_entries[] | f] | from_entries;
def add(f): [f] | add;
def del(f): delpaths([path(f)]);
def pick(f): . as $whole | reduce path(f) as $p (null; setpath($p; $whole | getpath($p)));
def paths: path(..) | select(length != 0);
def paths(f): path(.. | select(f)) | select(length != 0);
def error(message): message | error;
def recurse(f): def visit: ., (f | visit); visit;
def recurse(f; keep): recurse(f | select(keep));
def repeat(f): def again: f, again; again;
def while(keep; f): def step: select(keep) | ., (f | step); step;
def until(done; f): def step: if done then . else f | step end; step;
def walk(f):
  def visit: if type == "array" then map(visit) elif type == "object" then .[] |= visit end | f;
  visit;
def first: .[0];
def last: .[-1];
def nth($n): .[$n];
def nth($n; f): if $n < 0 then error("nth doesn't support negative indices") else first(skip($n; f)) end;
def range($end): _range(0; $end);
def range($start; $end): _range($start; $end);
def range($start; $end; $step): _range($start; $end; $step);
def isempty(f): [first(f)] | length == 0;
def any(source; test): [first(source | select(test))] | length != 0;
def all(source; test): [first(source | select(test | not))] | length == 0;
def any(test): any(.[]; test);
def all(test): all(.[]; test);
def any: any(.[]; .);
def all: all(.[]; .);
def IN(source): . as $wanted | any(source; . == $wanted);
def IN(wanted; source): any(wanted == source; .);
def in(container): . as $key | container | has($key);
def inside(container): . as $part | container | contains($part);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def JOIN($table; rows; key): rows | [., $table[key]];
def JOIN($table; rows; key; join): JOIN($table; rows; key) | join;
def JOIN($table; key): [JOIN($table; .[]; key)];
def combinations(n): . as $choices | [range(n) | $choices] | combinations;
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1:][0];
def trimstr($part): ltrimstr($part) | rtrimstr($part);
def nulls: select(. == null);
def values: select(. != null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(type == "array" or type == "object");
def scalars: select(type != "array" and type != "object");
def finites: select(isfinite);
def normals: select(isnormal);
def truncate_stream(events):
  . as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:];
def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def todate: todateiso8601;
def fromdate: fromdateiso8601;
def debug(messages): (messages | debug | empty), .;
def halt_error: halt_error(5);
def splits($re; $flags): split($re; $flags)[];
def splits($re): split($re; null)[];
def scan($re): scan($re; null);
def sub($re; f; $flags): _pieces($re; $flags) | .[1] as $groups | [.[0], [$groups[] | [f]]] | _splice;
def sub($re; f): sub($re; f; "");
def gsub($re; f; $flags): sub($re; f; $flags + "g");
def gsub($re; f): sub($re; f; "g");
"""

DEFINITIONS = {
    f"{name}/{parameters.count(';') + bool(parameters)}": source
    for source, name, parameters in re.findall(r"^(def (\w+)([^:]*).*(?:\n .*)*)", _SOURCE, re.MULTILINE)
}
