"""These types are the part of glTF 2.0's JSON that is read. Other keys are passed over."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from ....base.typed_json import Finite, Vec3

Index = Annotated[int, Meta(ge=0, lt=2**32)]
Count = Annotated[int, Meta(ge=1, lt=2**32)]
Vec4 = tuple[Finite, Finite, Finite, Finite]
ComponentType = Literal[5120, 5121, 5122, 5123, 5125, 5126]
Interpolation = Literal["STEP", "LINEAR", "CUBICSPLINE"]


class GltfEntry(Struct, frozen=True, rename="camel", kw_only=True):
    name: str = ""
    extras: Any = None

    def extra(self, key: str) -> Any:
        return self.extras.get(key) if isinstance(self.extras, dict) else None


class BufferEntry(GltfEntry, frozen=True):
    uri: str | None = None


class BufferViewEntry(GltfEntry, frozen=True):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, Meta(ge=0, le=252)] = 0


class SparseValues(GltfEntry, frozen=True):
    buffer_view: Index
    byte_offset: Index = 0


class SparseIndices(GltfEntry, frozen=True):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Index = 0


class Sparse(GltfEntry, frozen=True):
    count: Count
    indices: SparseIndices
    values: SparseValues


class AccessorEntry(GltfEntry, frozen=True):
    component_type: ComponentType
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class ImageEntry(GltfEntry, frozen=True):
    uri: str | None = None
    buffer_view: Index | None = None


class TextureEntry(GltfEntry, frozen=True):
    source: Index | None = None


class TextureUse(GltfEntry, frozen=True):
    index: Index


class MetallicRoughness(GltfEntry, frozen=True):
    base_color_factor: Vec4 = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: Finite = 1.0
    roughness_factor: Finite = 1.0
    metallic_roughness_texture: TextureUse | None = None


class Clearcoat(GltfEntry, frozen=True):
    clearcoat_factor: Finite = 0.0
    clearcoat_roughness_factor: Finite = 0.0


class MaterialExtensions(Struct, frozen=True):
    clearcoat: Clearcoat = field(default_factory=Clearcoat, name="KHR_materials_clearcoat")


class MaterialEntry(GltfEntry, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = field(default_factory=MetallicRoughness)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    extensions: MaterialExtensions = field(default_factory=MaterialExtensions)


class DracoMesh(GltfEntry, frozen=True):
    buffer_view: Index
    attributes: dict[str, Index]  # their ids in the compressed data


class PrimitiveExtensions(Struct, frozen=True):
    draco: DracoMesh | None = field(default=None, name="KHR_draco_mesh_compression")


class PrimitiveEntry(GltfEntry, frozen=True):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Index], ...] = ()
    extensions: PrimitiveExtensions = field(default_factory=PrimitiveExtensions)


class GltfMesh(GltfEntry, frozen=True):
    primitives: tuple[PrimitiveEntry, ...] = ()
    weights: tuple[Finite, ...] = ()

    @property
    def target_count(self) -> int:
        return max((len(primitive.targets) for primitive in self.primitives), default=0)


class SkinEntry(GltfEntry, frozen=True):
    joints: Annotated[tuple[Index, ...], Meta(min_length=1)]
    inverse_bind_matrices: Index | None = None


class Instancing(GltfEntry, frozen=True):
    attributes: dict[str, Index] = {}


class NodeExtensions(Struct, frozen=True):
    instancing: Instancing = field(default_factory=Instancing, name="EXT_mesh_gpu_instancing")


class NodeEntry(GltfEntry, frozen=True):
    children: tuple[Index, ...] = ()
    mesh: Index | None = None
    skin: Index | None = None
    weights: tuple[Finite, ...] = ()
    matrix: Annotated[tuple[Finite, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0.0, 0.0, 0.0)
    rotation: Vec4 = (0.0, 0.0, 0.0, 1.0)
    scale: Vec3 = (1.0, 1.0, 1.0)
    extensions: NodeExtensions = field(default_factory=NodeExtensions)

    @property
    def own_mesh(self) -> int | None:
        """A node that has instances leaves the drawing to them."""
        return None if self.extensions.instancing.attributes else self.mesh


class SceneEntry(GltfEntry, frozen=True):
    nodes: tuple[Index, ...] = ()


class TargetEntry(GltfEntry, frozen=True):
    path: str
    node: Index | None = None


class ChannelEntry(GltfEntry, frozen=True):
    sampler: Index
    target: TargetEntry


class SamplerEntry(GltfEntry, frozen=True):
    input: Index
    output: Index
    interpolation: Interpolation = "LINEAR"


class AnimationEntry(GltfEntry, frozen=True):
    channels: tuple[ChannelEntry, ...] = ()
    samplers: tuple[SamplerEntry, ...] = ()


class Gltf(GltfEntry, frozen=True):
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()
    scene: Index = 0
    scenes: tuple[SceneEntry, ...] = ()
    nodes: tuple[NodeEntry, ...] = ()
    meshes: tuple[GltfMesh, ...] = ()
    skins: tuple[SkinEntry, ...] = ()
    animations: tuple[AnimationEntry, ...] = ()
    materials: tuple[MaterialEntry, ...] = ()
    textures: tuple[TextureEntry, ...] = ()
    images: tuple[ImageEntry, ...] = ()
    accessors: tuple[AccessorEntry, ...] = ()
    buffer_views: tuple[BufferViewEntry, ...] = ()
    buffers: tuple[BufferEntry, ...] = ()
