"""Record the cassette again from a real Ollama.

DEXTERM_LIVE_PROGRAMS=FOLDER python -m tests.conformance.record
"""

from tests.conformance.compare import CASSETTE, cassette, furnish, run_table
from tests.conformance.real import Programs, private_ollama

if __name__ == "__main__":
    with private_ollama(Programs.installed()) as url:
        furnish(url)
        CASSETTE.unlink(missing_ok=True)
        with cassette("all"):
            print(f"Recorded {len(run_table(url))} cases in {CASSETTE}")
