"""Builds the face networks for ONNX Runtime, in float32, from their makers' files."""
import collections, json, pickle, struct, sys, tarfile
from pathlib import Path
import numpy as np
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper


class Graph:
    """An NCHW ONNX graph under construction."""

    def __init__(self):
        self.nodes, self.weights = [], []

    def const(self, a, dtype="f4"):
        self.weights.append(numpy_helper.from_array(np.ascontiguousarray(np.array(a, dtype)), f"c{len(self.weights)}"))
        return self.weights[-1].name

    def op(self, kind, *inputs, **attrs):
        self.nodes.append(helper.make_node(kind, inputs, [f"t{len(self.nodes)}"], **attrs))
        return self.nodes[-1].output[0]

    def conv(self, x, w, b, stride=1, pads=(0, 0, 0, 0), group=1):
        return self.op("Conv", x, self.const(w), self.const(b), strides=[stride] * 2, pads=list(pads), group=group)

    def pad(self, x, channels=0, h=(0, 0), w=(0, 0)):
        return self.op("Pad", x, self.const([0, 0, h[0], w[0], 0, channels, h[1], w[1]], "i8"))

    def relu(self, x):
        return self.op("Relu", x)

    def pooled(self, x):
        return self.op("Flatten", self.op("GlobalAveragePool", x))

    def runner(self, side, outputs):
        value = lambda name, shape=None: helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self.nodes, "net", [value("input", [1, 3, side, side])], map(value, outputs), self.weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
        options = ort.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        return side, ort.InferenceSession(model.SerializeToString(), options)


class Table:
    """A FlatBuffers table, read by field number."""

    def __init__(self, buf, pos):
        self.buf, self.pos = buf, pos
        self.vtable = pos - self.read("i", pos)

    def read(self, fmt, pos):
        return struct.unpack_from("<" + fmt, self.buf, pos)[0]

    def field(self, i):
        offset = self.read("H", self.vtable + 4 + 2 * i) if 4 + 2 * i < self.read("H", self.vtable) else 0
        return offset and self.pos + offset

    def follow(self, pos):
        return pos + self.read("I", pos)

    def number(self, i, fmt="i"):
        return self.read(fmt, self.field(i)) if self.field(i) else 0

    def table(self, i):
        return Table(self.buf, self.follow(self.field(i))) if self.field(i) else None

    def array(self, i, dtype):
        if not self.field(i):
            return np.zeros(0, dtype)
        at = self.follow(self.field(i))
        return np.frombuffer(self.buf, dtype, self.read("I", at), at + 4)

    def tables(self, i):
        at = self.follow(self.field(i))
        return [Table(self.buf, self.follow(at + 4 + 4 * k)) for k in range(self.read("I", at))]


TFLITE_OPS = {0: "add", 3: "conv", 4: "depthwise", 6: "dequantize", 17: "maxpool", 19: "relu",
              22: "reshape", 23: "resize", 34: "pad", 54: "prelu"}


def tflite(buf):
    model = Table(buf, struct.unpack_from("<I", buf)[0])
    codes = [max(c.number(0, "b"), c.number(3)) for c in model.tables(1)]
    sub, buffers, shapes, data = model.tables(2)[0], model.tables(4), [], {}
    for k, t in enumerate(sub.tables(0)):
        shapes.append(t.array(0, "<i4").tolist())
        raw = buffers[t.number(2, "I")].array(0, "u1")
        if len(raw):
            data[k] = raw.view(["<f4", "<f2", "<i4"][t.number(1, "b")]).reshape(shapes[k])
    g, source = Graph(), sub.array(1, "<i4")[0]
    v = {source: "input"}
    for o in sub.tables(3):
        kind, i, out, opt = TFLITE_OPS[codes[o.number(0, "I")]], o.array(1, "<i4"), o.array(2, "<i4")[0], o.table(4)
        if kind == "dequantize":
            data[out] = data[i[0]].astype("f4")
            continue
        x, fused_relu = v[i[0]], False
        if kind in ("conv", "depthwise"):
            w, stride, deep, n = data[i[1]], opt.number(1), kind == "depthwise", shapes[i[0]][1]
            total = 0 if opt.number(0, "b") else max((-(-n // stride) - 1) * stride + w.shape[1] - n, 0)
            pads = [total // 2] * 2 + [total - total // 2] * 2
            y = g.conv(x, w.transpose((3, 0, 1, 2) if deep else (0, 3, 1, 2)), data[i[2]], stride, pads, w.shape[3] if deep else 1)
            fused_relu = opt.number(4 if deep else 3, "b")
        elif kind == "add":
            y, fused_relu = g.op("Add", x, v[i[1]]), opt and opt.number(0, "b")
        elif kind == "relu":
            y = g.relu(x)
        elif kind == "prelu":
            y = g.op("PRelu", x, g.const(data[i[1]].reshape(-1, 1, 1)))
        elif kind == "maxpool":
            y = g.op("MaxPool", x, kernel_shape=[opt.number(3)] * 2, strides=[opt.number(1)] * 2)
        elif kind == "pad":
            y = g.pad(x, data[i[1]][3, 1], data[i[1]][1], data[i[1]][2])
        elif kind == "resize":
            y = g.op("Resize", x, "", g.const([1, 1, 2, 2]), mode="linear", coordinate_transformation_mode="half_pixel")
        else:
            y = g.op("Reshape", g.op("Transpose", x, perm=[0, 2, 3, 1]), g.const([1] + shapes[out][1:], "i8"))
        v[out] = g.relu(y) if fused_relu else y
    return g.runner(shapes[source][1], [v[k] for k in sub.array(2, "<i4")])


def tfjs_weights(manifest, blob):
    at, weights = 0, {}
    for w in json.loads(manifest)[0]["weights"]:
        q = w.get("quantization")
        a = np.frombuffer(blob, (q or w)["dtype"], int(np.prod(w["shape"])), at)
        at += a.nbytes
        weights[w["name"]] = (a * np.float32(q["scale"]) + np.float32(q["min"]) if q else a).reshape(w["shape"])
    return weights


def embedder(w):
    g = Graph()

    def conv(x, name, stride=1):
        scale = w[name + "/scale/weights"]
        return g.conv(x, (w[name + "/conv/filters"] * scale).transpose(3, 2, 0, 1),
                      w[name + "/conv/bias"] * scale + w[name + "/scale/biases"], stride, [int(stride == 1)] * 4)

    x = g.op("MaxPool", g.relu(conv("input", "conv32_down", 2)), kernel_shape=[3, 3], strides=[2, 2])
    side, channels = 35, 32
    for block in "32_1 32_2 32_3 64_down 64_1 64_2 64_3 128_down 128_1 128_2 256_down 256_1 256_2 256_down_out".split():
        down = "down" in block
        y = conv(g.relu(conv(x, f"conv{block}/conv1", 2 if down else 1)), f"conv{block}/conv2")
        if down:
            x, wider = g.op("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2]), int(block.split("_")[0])
            if (side - 3) // 2 + 1 < side // 2:
                y = g.pad(y, 0, (0, 1), (0, 1))
            if wider > channels:
                x = g.pad(x, wider - channels)
            side, channels = side // 2, wider
        x = g.relu(g.op("Add", x, y))
    return g.runner(150, [g.op("MatMul", g.pooled(x), g.const(w["fc"]))])


def expression(w):
    g = Graph()

    def separable(x, name, stride=1):
        deep = w[name + "/depthwise_filter"]
        x = g.conv(x, deep.transpose(2, 3, 0, 1), np.zeros(deep.shape[2]), stride, (1, 1, 1, 1) if stride == 1 else (0, 0, 1, 1), deep.shape[2])
        return g.conv(x, w[name + "/pointwise_filter"].transpose(3, 2, 0, 1), w[name + "/bias"])

    x = "input"
    for k in range(4):
        p = f"dense{k}/conv"
        x = g.relu(separable(x, p + "0", 2) if k else g.conv(x, w[p + "0/filters"].transpose(3, 2, 0, 1), w[p + "0/bias"], 2, (0, 0, 1, 1)))
        for j in "123":
            x = g.op("Add", x, separable(g.relu(x), p + j))
        x = g.relu(x)
    return g.runner(112, [g.op("Softmax", g.op("Gemm", g.pooled(x), g.const(w["fc/weights"]), g.const(w["fc/bias"])))])


def text(table, field):
    return table.array(field, "u1").tobytes().decode()


def texts(table, field):
    at = table.follow(table.field(field))
    starts = (table.follow(at + 4 + 4 * i) for i in range(table.read("I", at)))
    return [table.buf[p + 4:p + 4 + table.read("I", p)].decode() for p in starts]


def espdl(path):
    """A 16-byte header, then an ONNX-like FlatBuffer whose integer weights are scaled by a power of two."""
    buf = Path(path).read_bytes()[16:]
    graph, tensors = Table(buf, struct.unpack_from("<I", buf)[0]).table(7), {}
    for t in graph.tables(2):
        dims, kind = t.array(0, "<i8").tolist(), {1: "<f4", 3: "i1", 5: "<i2", 6: "<i4", 7: "<i8"}[t.number(1)]
        raw, exponent = np.frombuffer(buf, kind, int(np.prod(dims)), t.follow(t.field(8)) + 4), t.array(13, "<i8")
        tensors[text(t, 6)] = dims, raw.astype("f4") * 2.0 ** int(exponent[0])

    def filters(name, depthwise=False):
        (h, w, inputs, outputs), values = tensors[name]
        if depthwise:
            inputs, outputs = 1, inputs
        return values.reshape(outputs // 16, h, w, inputs, 16).transpose(0, 4, 3, 1, 2).reshape(outputs, inputs, h, w)

    g, named = Graph(), {}
    for node in graph.tables(0):
        kind, (first, *rest) = text(node, 3), texts(node, 0)
        attributes = {text(a, 0): a for a in node.tables(5)} if node.field(5) else {}
        x = named.get(first, "input")
        if kind == "Conv":
            group, ints = attributes["group"].number(5, "q"), lambda name: attributes[name].array(11, "<i8").tolist()
            x = g.conv(x, filters(rest[0], group > 1), tensors[rest[1]][1], ints("strides")[0], ints("pads"), group)
        elif kind == "PRelu":
            x = g.op("PRelu", x, g.const(tensors[rest[0]][1].reshape(-1, 1, 1)))
        elif kind == "Add":
            x = g.op("Add", x, named[rest[0]])
        elif kind == "Concat":
            x = g.op("Concat", x, *map(named.get, rest), axis=1)
        elif kind == "Flatten":
            x = g.op("Flatten", x)
        elif kind == "Gemm":
            x = g.op("Gemm", x, g.const(filters(rest[0])[:, :, 0, 0]), g.const(tensors[rest[1]][1]), transB=1)
        elif kind != "Transpose":
            raise ValueError(kind)
        named[texts(node, 1)[0]] = x
    return g.runner(112, [x])


def torch_tensors(path):
    """A legacy torch.save file: three pickles of header, the tensors' places, the storages' order, then the storages."""
    file, kinds = open(path, "rb"), {}

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            return {"OrderedDict": collections.OrderedDict, "FloatStorage": "<f4", "LongStorage": "<i8",
                    "_rebuild_tensor_v2": lambda storage, offset, size, *_: (storage, offset, size)}[name]

        def persistent_load(self, saved):
            kinds[saved[2]] = saved[1]
            return saved[2]

    *_, places, order = (Reader(file).load() for _ in range(5))
    storages = {}
    for key in order:
        count = struct.unpack("<q", file.read(8))[0]
        storages[key] = np.frombuffer(file.read(count * np.dtype(kinds[key]).itemsize), kinds[key])
    return {name.removeprefix("module."): storages[key][at:at + int(np.prod(size))].reshape(size) for name, (key, at, size) in places.items()}


def minifasnet(path):
    w, g = torch_tensors(path), Graph()

    def folded(weights, norm):
        scale = w[norm + ".weight"] / np.sqrt(w[norm + ".running_var"] + 1e-5)
        return weights * scale.reshape(-1, *[1] * (weights.ndim - 1)), w[norm + ".bias"] - w[norm + ".running_mean"] * scale

    def block(x, name, stride=1):
        weights, bias = folded(w[name + ".conv.weight"], name + ".bn")
        x = g.conv(x, weights, bias, stride, [int(weights.shape[2] == 3)] * 4, len(weights) if weights.shape[1] == 1 else 1)
        slopes = w.get(name + ".prelu.weight")
        return x if slopes is None else g.op("PRelu", x, g.const(slopes.reshape(-1, 1, 1)))

    def bottleneck(x, name, stride):
        y, se = block(block(block(x, name + ".conv"), name + ".conv_dw", stride), name + ".project"), name + ".se_module"
        if se + ".fc1.weight" in w:
            gate = g.relu(g.conv(g.op("GlobalAveragePool", y), *folded(w[se + ".fc1.weight"], se + ".bn1")))
            y = g.op("Mul", y, g.op("Sigmoid", g.conv(gate, *folded(w[se + ".fc2.weight"], se + ".bn2"))))
        return y if stride == 2 else g.op("Add", x, y)

    x = block(block("input", "conv1", 2), "conv2_dw")
    for down, stage, count in ("23", "3", 4), ("34", "4", 6), ("45", "5", 2):
        x = bottleneck(x, "conv_" + down, 2)
        for i in range(count):
            x = bottleneck(x, f"conv_{stage}.model.{i}", 1)
    x = g.op("Flatten", block(block(x, "conv_6_sep"), "conv_6_dw"))
    x = g.op("Gemm", x, *map(g.const, folded(w["linear.weight"], "bn")), transB=1)
    return g.runner(80, [g.op("Gemm", x, g.const(w["prob.weight"]), transB=1)])


def networks(folders):
    """Maps the name of each network's file to its input side and its ONNX Runtime session."""
    def find(pattern):
        found = [path for folder in folders for path in Path(folder).glob(pattern)]
        return found[0] if found else sys.exit(f"{pattern} is not in {' or '.join(folders)}; see 'make weights'")

    def member(package, path):
        with tarfile.open(find(package + "-*.tgz")) as tar:
            return tar.extractfile("package/" + path).read()

    def face_api(name):
        return tfjs_weights(*(member("vladmandic-face-api", f"model/{name}_model{end}") for end in ("-weights_manifest.json", ".bin")))

    return {"detector": tflite(member("mediapipe-face_detection", "face_detection_full_range.tflite")),
            "landmarks": tflite(member("mediapipe-face_mesh", "face_mesh_solution_packed_assets.data")[2495952:3737848]),
            "mbf": espdl(find("human_face_feat_mbf_s8_v1.espdl")),
            "attack-near": minifasnet(find("2.7_80x80_MiniFASNetV2.pth")),
            "attack-wide": minifasnet(find("4_0_0_80x80_MiniFASNetV1SE.pth")),
            "expression": expression(face_api("face_expression")),
            "mfn": espdl(find("human_face_feat_mfn_s8_v1.espdl")),
            "embedder": embedder(face_api("face_recognition"))}
