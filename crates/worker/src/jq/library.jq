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
def @base64d:
  reduce ("\n", "\r", " ") as $space (tostring; _replace($space; ""))
  | . + ["", "", "==", "="][length % 4]
  | decode_base64;
def @urid:
  tostring | decode_uri as $decoded
  | if _matches("%(?![0-9A-Fa-f]{2})"; "") != [] or ($decoded | . != (explode | map(abs) | implode))
    then error("\(tojson) is not a valid URI encoding") else $decoded end;
def _implode: implode;
def implode: if isarray then map(if isnumber and . < 0 then 65533 end) end | _implode;

# Dates. Each way to write an offset or a zone needs a format of its own in jaq.
def _strptime($format): strptime($format);
def strptime($format):
  first(
    ($format | _replace("%z"; "%z", "%:z", "%:::z", "Z") | _replace("%Z"; "GMT", "UTC", "Z")) as $variant
    | try _strptime($variant)
  ) // _strptime($format);
def _seconds: if isnumber and fabs > 1e12 then error("\(.) is too large for seconds; divide milliseconds by 1000") end;
def _gmtime: gmtime;
def gmtime: _seconds | _gmtime;
def localtime: gmtime;
def _strftime($format): _seconds | strftime($format);
def strftime($format):
  _strftime(
    $format | split("%%")
    | map(_replace("%c"; "%a %b %e %T %Y") | _replace("%x"; "%D") | _replace("%X"; "%T")) | join("%%"));
def strflocaltime($format): strftime($format);
def _mktime: mktime;
def mktime: _mktime | floor;
def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def todate: todateiso8601;

# Numbers and generators
def gamma: lgamma;
def _pow($base; $exponent): pow($base; $exponent);
def pow(base; $exponent): _pow(base; $exponent);
def _number($name): if isnumber then . else error("\($name) needs a number, not \(type)") end;
def _count($name): _number($name) | if . < 0 then error("\($name) does not take a negative count") end;
def _range($from; $to; $by): range($from; $to; $by);
def range($from; $to; $by):
  if $by == 0 then empty else _range($from | _number("range"); $to | _number("range"); $by | _number("range")) end;
def range($from; $to): range($from; $to; 1);
def range($to): range(0; $to);
def _limit($count; outputs): limit($count; outputs);
def limit($count; outputs): _limit($count | _count("limit"); outputs);
def _skip($count; outputs): skip($count; outputs);
def skip($count; outputs): _skip($count | _count("skip"); outputs);
def nth($count; outputs): first(_skip($count | _count("nth"); outputs));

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
  | [_matches($pattern; $flags // "")[] | [_named | replacement]] as $new
  | (range($new | map(length) | max // 0) as $version
     | [range($new | length) as $at | $kept[$at] + ($new[$at][$version:$version + 1][])] + $kept[-1:] | join(""))
    // .;
def gsub($pattern; replacement; $flags): sub($pattern; replacement; "g" + $flags);
def _with_flags: if isarray then . else [.] end;
def match($pattern): ($pattern | _with_flags) as [$pattern, $flags] | match($pattern; $flags);
def test($pattern): ($pattern | _with_flags) as [$pattern, $flags] | test($pattern; $flags);
def capture($pattern): match($pattern) | _named;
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
    .[$entry | .key // .k // .name // .Name // .Key // .K // error("from_entries needs {key, value}") | tostring] =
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
def walk(update): def visit: if isobject then map_values(visit) elif isarray then map(visit) end | update; visit;

# Paths
def _update(targets; update): _update_paths([path(targets)]; update);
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
