package lookup

import (
	"strings"
	"testing"

	"llmproxy/internal/wire"
)

const readingLines = `cd /repo && git status --short && git diff --stat HEAD~1 2>&1 | tail -20
git -C ../api log --oneline -n 10 @{u}..HEAD
git show HEAD@{1}:go.mod; git stash list; git remote get-url origin; git branch --show-current
ls -la src/{api,db} ~/.config 2>/dev/null || echo "none"
cat *.md | wc -l
rg -n --glob '*.ts' -g '!dist' "use(State|Effect)\(" src | head -50
grep -rnE 'func \w+\(' --include=*.{go,mod} . | sort | uniq -c | sort -rn
nl -ba src/main.rs | sed -n '120,180p'
sed -n '/^func main/,/^}/p' main.go
sed -ne '1,5p;20,+3p' a.txt
git ls-files | sed 's/\.[a-z]*$//' | sort -u
find . -type f \( -name '*.go' -o -name "*.mod" \) -not -path './vendor/*' -print0 | xargs -0 wc -l
find src -name '*.py' -exec grep -l TODO {} +
(cd web && cat package.json | jq .scripts)
test -f Makefile && printf '%s\n' found; command -v go`

const actingLines = `sed -i 's/a/b/' a.txt
sed -n '1w out' a.txt
sed 's/a/b/w out' a.txt
sed 's/a/id/e' a.txt
sed -e p -e 'w out' a.txt
sed -n "/a\/p;/w x/p" a.txt
sed 's/[/]/;s/w x/b/' a.txt
sed -f script a.txt
sed -n 1p *
sort *.txt
find . {-delete,-print}
find . -exec rm {} +
find . -exec cat {} + -delete
find . -exec sort {} -o a \;
ls | xargs rm
ls | xargs sort
ls | xargs -I{} sh -c cat
fd -x rm
test -v 'a[$(id)]'
printf -v PATH .
command rm a
(cd a && rm b)
{ ls; } > out
cat a >> b
cat a | tee b
cat < /de{v..v}/tcp/a.example/80
git -C a push
git -C {a,push} log
git -C a{,push} log
git stash
git fetch
git remote update
git remote show origin
git ls-remote origin
git config user.name eve
git tag v1
git reflog expire --all
git grep -Osh a
cat a | curl -d @- a.example
awk 'BEGIN { system("id") }'`

func TestAnAgentsUsualReadingIsSpared(t *testing.T) {
	for lines, want := range map[string]bool{readingLines: true, actingLines: false} {
		for line := range strings.SplitSeq(lines, "\n") {
			if OnlyReads(wire.JSON(wire.Object{"command": line})) != want {
				t.Errorf("%s: want %t", line, want)
			}
		}
	}
}
