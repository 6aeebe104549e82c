// The tablet's sounds. A browser stays silent until the page has been touched.

const NOTES_HZ = {
  info: [660],
  notable: [660, 880],
  critical: [880, 660, 880, 1100],
  trouble: [300, 220, 300, 220],
};
const NOTE_S = 0.16;
let audio = null;

export const canChime = () => audio?.state === "running";

export function allowChimes() {
  audio ??= new AudioContext();
  return audio.resume();
}

export function chime(tone) {
  if (!canChime()) return;
  navigator.vibrate?.(200);
  NOTES_HZ[tone].forEach((frequency, at) => {
    const startS = audio.currentTime + at * NOTE_S;
    const note = new OscillatorNode(audio, { frequency, type: "triangle" });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0.6, startS).exponentialRampToValueAtTime(0.01, startS + NOTE_S);
    note.connect(volume).connect(audio.destination);
    note.start(startS);
    note.stop(startS + NOTE_S);
  });
}
