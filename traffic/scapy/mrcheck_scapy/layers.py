"""The MRC headers as Scapy layers. Their fields come from the layout data, and the iCRC from the C++ engine."""

from typing import Any, ClassVar

from scapy.config import conf
from scapy.error import warning
from scapy.fields import BitEnumField, BitField, Field, SignedShortField, XBitField, XLEIntField, XStrField
from scapy.layers.inet import IP, UDP
from scapy.layers.inet6 import IPv6
from scapy.packet import Packet, bind_top_down

from . import _wire
from ._layouts import HEADERS, OPCODES, UDP_PORTS

# As the value of `icrc`: the packet ends without one, as a trimmed packet does.
NO_ICRC = -1

_ICRC_SIZE = 4
_UDP_SIZE = 8
_IPV6_SIZE = 40
_CODES = {entry["name"]: code for code, entry in OPCODES.items()}


def _fields_of(header: str, computed: tuple[str, ...] = ()) -> list[Field]:
    fields = []
    for field in HEADERS[header]["fields"]:
        name, width = field["name"], field["width"]
        default = None if name in computed else field["default"]
        if field["signed"]:
            fields.append({16: SignedShortField}[width](name, default))
        elif field["values"]:
            fields.append(BitEnumField(name, default, width, field["values"]))
        else:
            fields.append((XBitField if field["hex"] else BitField)(name, default, width))
    return fields


class _Trailing:
    """A field that the BTH holds although it comes after the payload."""

    def addfield(self, _packet: Packet, built: bytes, _value: Any) -> bytes:
        return built

    def getfield(self, _packet: Packet, rest: bytes) -> tuple[bytes, None]:
        return rest, None


class _PadBytesField(_Trailing, XStrField):
    pass


class _IcrcField(_Trailing, XLEIntField):
    def i2repr(self, packet: Packet, value: int | None) -> str:
        return "absent" if value == NO_ICRC else str(super().i2repr(packet, value))


def _below(layer: Packet, *classes: type) -> Any:
    found = layer.underlayer
    while found is not None and not isinstance(found, classes):
        found = found.underlayer
    return found


class _Header(Packet):
    layout: ClassVar[str]
    summarised: ClassVar[tuple[str, ...]] = ()
    show_summary = False

    def guess_payload_class(self, payload: bytes) -> Any:
        bth = self if isinstance(self, MrcBTH) else _below(self, MrcBTH)
        stack = ["bth", *bth.header_names()] if bth is not None else ["seth", "cc_state"]
        following = stack[stack.index(self.layout) + 1:] if self.layout in stack else []
        if following and len(payload) >= HEADERS[following[0]]["size"]:
            return LAYERS[following[0]]
        return super().guess_payload_class(payload)

    def described_fields(self) -> str:
        return "".join(f" {name}={self.sprintf(f'%{name}%')}" for name in self.summarised)

    def mysummary(self) -> str:
        return "" if _below(self, MrcBTH) else f"{self.name}{self.described_fields()}"


class MrcBTH(_Header):
    """The Base Transport Header of MRC. Scapy's own BTH is for plain RoCE.

    What is None is computed when the packet is built: `opcode` and `ts` from the layers above, `pad` and `pad_bytes`
    from the payload of a write, and `icrc` from the whole packet.
    """

    name = "MRC BTH"
    layout = "bth"
    summarised = ("dqp", "psn")
    fields_desc = [
        *_fields_of(layout, computed=("opcode", "pad", "ts")),
        _PadBytesField("pad_bytes", None),
        _IcrcField("icrc", None),
    ]

    @classmethod
    def dispatch_hook(cls, data: bytes = b"", *_: Any, _underlayer: Packet | None = None, **__: Any) -> Any:
        """Gives what is not MRC to the layer that would have had it, such as Scapy's RoCE."""
        if not isinstance(_underlayer, UDP) or (len(data) >= HEADERS["bth"]["size"] and data[0] >> 5 == 0b110):
            return cls
        for wanted, other in _underlayer.payload_guess:
            if other is not MrcBTH and all(_underlayer.getfieldval(key) == value for key, value in wanted.items()):
                return other
        return conf.raw_layer

    def effective_opcode(self) -> int:
        if self.opcode is not None:
            return int(self.opcode)
        return _CODES["Write Only+Imm" if ImmDt in self else "Write Only"]

    def header_names(self) -> list[str]:
        """The headers that the opcode and the ts bit call for."""
        headers = OPCODES.get(self.effective_opcode(), {}).get("headers", [])
        return [name for name in headers if name != "tseth" or self.ts]

    def _is_write(self) -> bool:
        return "reth" in self.header_names()

    def _ends_early(self, size: int) -> bool:
        """Whether a switch trimmed the datagram or a capture cut it. A trim NACK only has a false UDP length."""
        udp = self.underlayer
        if not isinstance(udp, UDP) or udp.len is None or _UDP_SIZE + size >= udp.len:
            return False
        ip = _below(self, IP, IPv6)
        is_cut = ip is not None and len(ip.original) < (ip.len if isinstance(ip, IP) else _IPV6_SIZE + ip.plen)
        return is_cut or bool(OPCODES.get(self.opcode, {}).get("request"))

    def do_dissect(self, data: bytes) -> bytes:
        rest: bytes = super().do_dissect(data)
        self.fields.update(pad_bytes=b"", icrc=NO_ICRC)
        if len(rest) < _ICRC_SIZE or self._ends_early(len(data)):
            return rest
        rest, self.fields["icrc"] = rest[:-_ICRC_SIZE], int.from_bytes(rest[-_ICRC_SIZE:], "little")
        room = len(rest) - sum(HEADERS[name]["size"] for name in self.header_names())
        if self._is_write() and 0 < self.pad <= room:
            rest, self.fields["pad_bytes"] = rest[:-self.pad], rest[-self.pad:]
        return rest

    def do_build(self) -> bytes:
        chosen = self if self.explicit else next(iter(self))
        body = chosen.do_build_payload()
        pad_bytes = chosen.pad_bytes
        if pad_bytes is None:
            pad_bytes = bytes(-len(body) % 4 if chosen._is_write() else 0)
        computed = {"opcode": chosen.effective_opcode(), "pad": len(pad_bytes), "ts": int(TSETH in chosen)}
        header = chosen.clone_with(**{**chosen.fields, **{
            name: value if chosen.getfieldval(name) is None else chosen.getfieldval(name)
            for name, value in computed.items()}})
        datagram: bytes = header.self_build() + body + pad_bytes
        icrc = chosen._compute_icrc(datagram) if chosen.icrc is None else chosen.icrc
        return datagram if icrc == NO_ICRC else datagram + int(icrc).to_bytes(_ICRC_SIZE, "little")

    def _compute_icrc(self, datagram: bytes) -> int:
        ip = _below(self, IP, IPv6)
        icrc = None
        if ip is not None and isinstance(self.underlayer, UDP):
            # The lengths that the iCRC covers are known only once the lower layers are built.
            stand_in = ip.copy()
            udp = stand_in[UDP]
            udp.remove_payload()
            udp.add_payload(datagram + bytes(_ICRC_SIZE))
            # Ports that were left unset came from the payload, and went with it.
            udp.sport, udp.dport, udp.chksum = self.underlayer.sport, self.underlayer.dport, 0
            icrc = _wire.icrc(stand_in.do_build(), udp.dport)
        if icrc is None:
            warning("The iCRC of MRC needs well-formed IP and UDP layers below it, and is left 0.")
        return icrc or 0

    def mysummary(self) -> str:
        code = self.effective_opcode()
        kind = OPCODES[code]["name"] if code in OPCODES else f"opcode {code:#04x}"
        layers = [layer for layer in self.iterpayloads() if isinstance(layer, _Header)]
        return f"MRC {kind}" + "".join(layer.described_fields() for layer in layers)


class METH(_Header):
    """The message header, on every write packet."""

    layout = "meth"
    summarised = ("msn",)
    fields_desc = _fields_of(layout)


class TSETH(_Header):
    """The timestamp header of a write packet."""

    layout = "tseth"
    fields_desc = _fields_of(layout)


class RETH(_Header):
    """The RDMA header, on every write packet. A `dmalen` of None becomes the length of this packet's payload."""

    layout = "reth"
    fields_desc = _fields_of(layout, computed=("dmalen",))

    def post_build(self, header: bytes, payload: bytes) -> bytes:
        if self.dmalen is None:
            length = len(payload) - (HEADERS["immdt"]["size"] if ImmDt in self else 0)
            header = self.clone_with(**{**self.fields, "dmalen": length}).self_build()
        return header + payload


class ImmDt(_Header):
    """Immediate data."""

    layout = "immdt"
    summarised = ("imm",)
    fields_desc = _fields_of(layout)


class MrcAETH(_Header):
    """The header of a transport ACK or NAK. Scapy's own AETH is for plain RoCE."""

    name = "MRC AETH"
    layout = "aeth"
    summarised = ("syndrome", "msn")
    fields_desc = _fields_of(layout)


class SETH(_Header):
    """The SACK header, which CC_STATE follows."""

    layout = "seth"
    summarised = ("cack_psn", "sack_offset", "sack_bitmap")
    fields_desc = _fields_of(layout)


class CC_STATE(_Header):
    """The congestion state of a SACK."""

    layout = "cc_state"
    summarised = ("ooo_count",)
    fields_desc = _fields_of(layout)


class NETH(_Header):
    """The NACK header."""

    layout = "neth"
    summarised = ("nack_reason", "nack_psn")
    fields_desc = _fields_of(layout)


class PETH(_Header):
    """The header of a reliability probe."""

    layout = "peth"
    summarised = ("probe_id",)
    fields_desc = _fields_of(layout)


class ERTH(_Header):
    """The header of an endpoint request."""

    layout = "erth"
    summarised = ("op",)
    fields_desc = _fields_of(layout)


class EETH(_Header):
    """The header of an endpoint response."""

    layout = "eeth"
    summarised = ("op",)
    fields_desc = _fields_of(layout)


LAYERS: dict[str, type[_Header]] = {layer.layout: layer for layer in _Header.__subclasses__()}


def bind_port(port: int) -> None:
    """Dissects MRC on this UDP destination port too."""
    binding = ({"dport": port}, MrcBTH)
    # It goes first, because the source port is entropy and so may be that of DNS or NTP.
    if binding not in UDP.payload_guess:
        UDP.payload_guess = [binding, *UDP.payload_guess]


def _bind_layers() -> None:
    for port in UDP_PORTS:
        bind_port(port)
    # §7.5.5.2 wants no UDP checksum. Scapy's usual source port would make other tools take the packet for DNS.
    bind_top_down(UDP, MrcBTH, sport=0xC000, dport=UDP_PORTS[0], chksum=0)
    for code, entry in OPCODES.items():
        if "reth" not in entry["headers"]:
            bind_top_down(MrcBTH, LAYERS[entry["headers"][0]], opcode=code)


_bind_layers()
