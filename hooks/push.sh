
updates=$(cat)
replay() { [ -z "$updates" ] || printf '%s\n' "$updates"; }
[ ! -x "$earlier" ] || replay | "$earlier" "$@" || exit

replay | while read -r _ new _ old; do
  case $new in *[!0]*) ;; *) continue ;; esac # a deletion
  config=$(config_at "$new")
  found=$(on_guarded "$config" rev-list -1 --full-history --ignore-missing "$new" --not "$old" --remotes="$1") &&
    [ -z "$found" ] || exit 1
done || replay | judge "$@" || exit
