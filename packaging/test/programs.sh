# shellcheck shell=bash disable=SC2154
# The programs by themselves.

# replay COMMAND... runs a booth's main job in an empty folder, and prints how it ended.
replay() (
	cd "$(mktemp -d -p "$work")" || exit
	echo "sensors: {thermal: {driver: file, path: '$refdata/thermal/lepton_091249.npz'}}" >config.yaml
	"$@" run --once --config config.yaml --json | grep -Eo '"(ended|recommendation|code)":"[a-z_]+"'
)

packaged_programs_are_static_and_replay_alike() {
	local debian name qemu program
	replay "$repository/dist/edge-agent_linux_amd64" >"$work/replayed"
	for names in arm64,arm64,aarch64 armhf,armv7,arm; do
		IFS=, read -r debian name qemu <<<"$names"
		dpkg-deb --extract dist/edge-agent_*_"$debian".deb "$work/$debian"
		program=$work/$debian/usr/bin/edge-agent
		cmp "$program" "dist/edge-agent_linux_$name"
		[[ $(readelf --program-headers "$program") != *INTERP* ]]
		"qemu-$qemu" "$program" --version | grep -F "$(dpkg-deb --field dist/edge-agent_*_"$debian".deb Version)"
		replay "qemu-$qemu" "$program" | diff "$work/replayed" -
	done
}

the_arm64_program_is_within_16_mb() {
	(($(stat --format=%s dist/edge-agent_linux_arm64) <= 16000000))
}

go_install_from_a_clone_runs_in_an_empty_folder() {
	git clone --quiet "file://$repository" "$work/clone"
	GOBIN=$work/bin CGO_ENABLED=0 go install -C "$work/clone" -trimpath ./cmd/edge-agent
	mv "$work/clone" "$work/moved"
	replay "$work/bin/edge-agent" | diff "$work/replayed" -
}

a_clone_builds_the_same_bytes() {
	git diff --binary HEAD | git -C "$work/moved" apply --allow-empty
	mkdir "$work/moved/build"
	cp -r build/weights "$work/moved/build"
	(umask 077 && TZ=Asia/Tokyo "$work/moved/packaging/dist.sh")
	diff dist/SHA256SUMS "$work/moved/dist/SHA256SUMS"
}
