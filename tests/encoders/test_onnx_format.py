import numpy as np
import pytest

from unbraid.encoders.onnx_format import GraphWriter, read_weights

onnx = pytest.importorskip("onnx")

TABLE = np.arange(-300, 300).reshape(200, 3).astype(np.int8)


def test_onnx_reads_what_is_written():
    graph = GraphWriter()
    rows = graph.input("rows", np.int64)
    output = graph.node("our.Operator", rows, graph.constant(TABLE), axis=-1, alpha=0.5, axes=[0, 300])
    written = onnx.load_from_string(graph.finish(output)).graph
    (node,) = written.node
    assert (node.domain, node.op_type, node.output) == ("our", "Operator", [written.output[0].name])
    assert node.input == ["rows", written.initializer[0].name]
    assert written.input[0].type.tensor_type.elem_type == onnx.TensorProto.INT64
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    assert attributes == {"axis": -1, "alpha": 0.5, "axes": [0, 300]}
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(written.initializer[0]), TABLE, strict=True)


def test_what_onnx_writes_is_read():
    tensors = [
        onnx.numpy_helper.from_array(TABLE, "table"),
        onnx.helper.make_tensor("scale", onnx.TensorProto.FLOAT, [], [0.25]),
    ]
    model = onnx.helper.make_model(onnx.helper.make_graph([], "weights", [], [], tensors))
    weights = read_weights(model.SerializeToString())
    np.testing.assert_array_equal(weights["table"], TABLE, strict=True)
    assert weights["scale"] == 0.25
