#!/usr/bin/env python3
"""Times the face networks in ONNX Runtime and in the agent, on one thread, by turns.

    make weights build && python3 bench/face.py [--avx2] [PICTURE...]

Run it from the project's root, with onnx, onnxruntime and numpy (conda-forge has
them), and with WEIGHT_FILES set if `make weights` needed it.
"""
import argparse, os, re, subprocess, sys, tempfile, time
import numpy as np
import face_graphs

ROUNDS, RUNS = 15, 15
DEFAULT = "detector", "landmarks", "mbf", "attack-near", "attack-wide", "expression"


def peer_ms(side, session):
    x, times = np.random.default_rng(0).random((1, 3, side, side), "f4"), []
    for _ in range(RUNS):
        start = time.thread_time()
        session.run(None, {"input": x})
        times.append(time.thread_time() - start)
    return 1e3 * float(np.median(times))


def run_agent(binary, name):
    """Returns the median milliseconds and the instruction set."""
    out = subprocess.check_output([binary, "-test.run=^$", f"-test.bench=Network/{name}", f"-test.benchtime={RUNS}x"], text=True, stderr=subprocess.DEVNULL)
    return float(re.search(r"(\S+) median-ms", out)[1]), re.search(r"instructions: (.*)", out)[1]


def command_ms(pictures):
    """The least CPU time of a whole process, start-up included."""
    def once():
        process = subprocess.Popen(["bin/edge-agent", "perceive", "face", "--json", "--embedding", *pictures], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("perceive face failed")
        return 1e3 * (usage.ru_utime + usage.ru_stime)

    return min(once() for _ in range(5))


def compare(binary, pictures):
    peer = face_graphs.networks(["build/packages", *filter(None, [os.environ.get("WEIGHT_FILES")])])
    rounds = [[(peer_ms(*net), run_agent(binary, name)[0]) for name, net in peer.items()] for _ in range(ROUNDS)]
    best = dict(zip(peer, np.min(rounds, axis=0)))
    best["the default six"] = sum(best[name] for name in DEFAULT)
    print(f"{'CPU ms, ' + run_agent(binary, 'mfn')[1]:30} {'ONNX Runtime ' + face_graphs.ort.__version__:>20} {'edge-agent':>11} {'speed-up':>9}")
    for name, (theirs, ours) in best.items():
        print(f"{name:30} {theirs:20.2f} {ours:11.2f} {theirs / ours:9.2f}")
    if pictures:
        print(f"perceive face: {command_ms(pictures) / len(pictures):.1f} ms for each picture, and {command_ms(pictures[:1]):.1f} for one alone")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512 and VNNI from both sides; needs Linux and a C compiler")
    parser.add_argument("pictures", nargs="*", help="also time `perceive face --embedding` on these")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.avx2:
            subprocess.check_call(["cc", "-shared", "-fPIC", "-o", folder + "/avx2only.so", "bench/avx2only.c"])
            held = dict(os.environ, LD_PRELOAD=folder + "/avx2only.so", GODEBUG="cpu.avx512f=off,cpu.avxvnni=off")
            sys.exit(subprocess.call([sys.executable, __file__, *args.pictures], env=held))
        os.environ.pop("LD_PRELOAD", None)  # It has done its work, and Go has GODEBUG.
        subprocess.check_call(["go", "test", "-c", "-o", folder + "/bench", "./perception/face/weights"], env=dict(os.environ, GODEBUG=""))
        compare(folder + "/bench", args.pictures)


if __name__ == "__main__":
    main()
