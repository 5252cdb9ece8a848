# What jq has and jaq lacks, or does differently.

# Text. Trimming lets other types through, as it did until jq 1.8.
def _ltrimstr($prefix): ltrimstr($prefix);
def _rtrimstr($suffix): rtrimstr($suffix);
def ltrimstr($prefix): if isstring and ($prefix | isstring) then _ltrimstr($prefix) end;
def rtrimstr($suffix): if isstring and ($suffix | isstring) then _rtrimstr($suffix) end;
def trimstr($both): ltrimstr($both) | rtrimstr($both);
def _cell(quote):
  if . == null then ""
  elif isstring then quote
  elif isarray or isobject then error("cannot put an \(type) into a row or joined text; pick a field, or use tojson")
  else tojson end;
def join($separator): reduce (.[] | _cell(.)) as $text (null; if . == null then $text else . + $separator + $text end) // "";
def _replace($old; $new): split($old) | join($new);
def _row: if isarray then . else error("a row must be an array, not \(type); build one with [.a, .b]") end;
def @csv: _row | map(_cell("\"" + _replace("\""; "\"\"") + "\"")) | join(",");
def @tsv:
  _row
  | map(_cell(_replace("\\"; "\\\\") | _replace("\t"; "\\t") | _replace("\n"; "\\n") | _replace("\r"; "\\r")))
  | join("\t");
def @base64d: tostring | rtrimstr("\n") | . + ["", "", "==", "="][length % 4] | decode_base64;
def _match($pattern; $flags): match($pattern; $flags // "");
def _capture($pattern; $flags): capture($pattern; $flags // "");
def test($pattern; $flags): matches($pattern; $flags // "") | any;
def match($pattern; $flags): _match($pattern; $flags);
def capture($pattern; $flags): _capture($pattern; $flags);
def _todate: todateiso8601;
def todateiso8601: floor | _todate;
def todate: todateiso8601;

# Objects and arrays
def _reverse: reverse;
def reverse: if . == null then [] elif isstring then explode | _reverse | implode else _reverse end;
def _flatten($depth): .[] | if isarray and $depth > 0 then _flatten($depth - 1) end;
def flatten($depth): if $depth < 0 then error("the depth of flatten must not be negative") else [_flatten($depth)] end;
def flatten: flatten(infinite);
def from_entries:
  reduce .[] as $entry ({};
    .[$entry | .key // .k // .name // .Name // .Key // .K | tostring] =
      ($entry | if has("value") then .value elif has("v") then .v else .Value end));
def with_entries(update): to_entries | map(update) | from_entries;
def IN(candidates): . as $wanted | any(candidates; . == $wanted);
def IN(wanted; candidates): any(wanted == candidates; .);
def INDEX(rows; key): reduce (rows | {(key | tostring): .}) as $entry ({}; . + $entry);
def INDEX(key): INDEX(.[]; key);
def JOIN($index; rows; key): rows | [., $index[key]];
def JOIN($index; rows; key; combine): JOIN($index; rows; key) | combine;
def JOIN($index; key): [JOIN($index; .[]; key)];
def bsearch($wanted): index([$wanted]) // -1 - (map(select(. < $wanted)) | length);
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];

# Paths. Deleting runs from the last path to the first, so that no removal shifts an index that is still to come.
def _from_start($root):
  reduce .[] as $step ([];
    . as $above | . + [if $step | isnumber and . < 0 then $step + ($root | getpath($above) | length) else $step end]);
def delpaths($paths):
  . as $root
  | reduce ($paths | map(_from_start($root) | select(all(isnumber and . < 0 | not))) | unique | _reverse[]) as $path (.;
      if $path == [] then null elif getpath($path[:-1]) != null then getpath($path) |= empty end);
def del(targets): delpaths([path(targets)]);
def pick(targets): reduce path_value(targets) as [$path, $value] (null; setpath($path; $value));
def leaf_paths: paths(scalars);
def tostream:
  def events($path):
    if (isarray or isobject) and length > 0
    then keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
    else [$path, .] end;
  events([]);
def fromstream(events):
  foreach events as $event ({};
    if .done then {} end
    | if $event | length == 2
      then setpath(["value"] + $event[0]; $event[1]) | .done = ($event[0] == [])
      else .done = ($event[0] | length == 1) end;
    select(.done).value);
