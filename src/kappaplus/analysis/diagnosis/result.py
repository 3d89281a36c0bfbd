"""What the diagnosis of a stream returns. Accuracies are fractions, and None where undefined."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

Severity = Literal["serious", "notable", "minor"]
Drift = Literal["concept", "prior", "none"]


@dataclass(frozen=True)
class Finding:
    """One fact about the stream. ``message`` is plain text, and may quote the user's names."""

    kind: str
    severity: Severity
    title: str
    message: str
    details: dict[str, Any] = field(default_factory=dict)  # the message's figures, for programs

    def to_dict(self) -> dict[str, Any]:
        described = {"kind": self.kind, "severity": self.severity, "title": self.title}
        return {**described, "message": self.message, **self.details}


@dataclass(frozen=True)
class Diagnosis:
    """How far the labels predict themselves. With entities, lags count an entity's own rows."""

    labelled: int
    no_change: float | None  # its accuracy if no label is late
    independent: float | None  # its accuracy if the same labels came in random order
    majority: float | None  # the share of the commonest class
    agreement: list[float | None]  # how often a label equals the one 1, 2, ... rows back
    autocorrelation: list[float | None]  # the same, scaled so that `independent` is 0
    noise: float | None  # 95% of the autocorrelations of shuffled labels lie within ± this
    period: int | None
    findings: list[Finding]  # the most serious first
    drift: Drift | None = None  # None if there are too few rows, or no inputs, to rule it out

    def with_findings(self, *more: Finding | None) -> "Diagnosis":
        """A copy with these findings too, each before the others of its severity."""
        findings = [*filter(None, more), *self.findings]
        findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
        return replace(self, findings=findings)

    def finding(self, kind: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.kind == kind), None)

    def to_dict(self) -> dict[str, Any]:
        plain = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return {**plain, "findings": [finding.to_dict() for finding in self.findings]}
