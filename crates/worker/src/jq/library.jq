# What jq has and jaq lacks, or does differently.

# Text. Trimming lets other types through, as it did until jq 1.8.
def _ltrimstr($prefix): ltrimstr($prefix);
def _rtrimstr($suffix): rtrimstr($suffix);
def ltrimstr($prefix): if isstring and ($prefix | isstring) then _ltrimstr($prefix) end;
def rtrimstr($suffix): if isstring and ($suffix | isstring) then _rtrimstr($suffix) end;
def trimstr($both): ltrimstr($both) | rtrimstr($both);
def _replace($old; $new): split($old) | join($new);
def _row: if isarray then . else error("a row must be an array, not \(type); build one with [.a, .b]") end;
def @csv: _row | map(if isstring then "\"" + _replace("\""; "\"\"") + "\"" end) | join(",");
def @tsv:
  _row
  | map(if isstring then _replace("\\"; "\\\\") | _replace("\t"; "\\t") | _replace("\n"; "\\n") | _replace("\r"; "\\r") end)
  | join("\t");
def @base64d: tostring | rtrimstr("\n") | . + ["", "", "==", "="][length % 4] | decode_base64;
def _todate: todateiso8601;
def todateiso8601: floor | _todate;
def todate: todateiso8601;

# Regular expressions
def _named: [.captures[] | select(.name) | {(.name): .string}] | add // {};
def match($pattern; $flags): _matches($pattern; $flags // "")[];
def test($pattern; $flags): _matches($pattern; $flags // "") != [];
def capture($pattern; $flags): match($pattern; $flags) | _named;
def scan($pattern; $flags): match($pattern; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;
def split($pattern; $flags): _between($pattern; "g" + $flags);
def splits($pattern; $flags): split($pattern; $flags)[];
def sub($pattern; replacement; $flags):
  _between($pattern; $flags // "") as $kept
  | reduce (_matches($pattern; $flags // "") | to_entries[]) as {$key, $value}
      ($kept[0]; . + ($value | _named | replacement) + $kept[$key + 1]);
def gsub($pattern; replacement; $flags): sub($pattern; replacement; "g" + $flags);
def match($pattern): match($pattern; "");
def test($pattern): test($pattern; "");
def capture($pattern): capture($pattern; "");
def scan($pattern): scan($pattern; "");
def splits($pattern): splits($pattern; "");
def sub($pattern; replacement): sub($pattern; replacement; "");
def gsub($pattern; replacement): gsub($pattern; replacement; "");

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

# Paths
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
