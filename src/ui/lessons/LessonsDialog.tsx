import { Check, X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { useStore } from "zustand";
import { useWorkbench } from "../store/context.ts";
import { LessonStore } from "./lesson-store.ts";
import { LESSONS } from "./course/index.ts";
import { LessonView } from "./LessonView.tsx";
import "./lessons.css";

const lessons = new LessonStore();

export function LessonsDialog({ onClose }: { onClose: () => void }): ReactNode {
  const workbench = useWorkbench();
  const dialog = useRef<HTMLDialogElement>(null);
  const { current, attempts } = useStore(lessons.store);
  const lesson = LESSONS[current]!;
  useEffect(() => {
    dialog.current!.showModal();
    return () => lessons.cancel();
  }, []);
  const openInEditor = (): void => {
    dialog.current!.close();
    void workbench.openAndRun({ title: lesson.title, ...lesson.editor });
  };
  return (
    <dialog ref={dialog} className="lessons" aria-label="Lessons" onClose={onClose}>
      <nav aria-label="Lessons">
        <h2>Lessons</h2>
        {LESSONS.map(({ title }, index) => (
          <button key={title} aria-current={index === current} onClick={() => lessons.select(index)}>
            <span aria-hidden>{attempts[index]!.status === "done" ? <Check size={14} /> : index + 1}</span>
            {title}
          </button>
        ))}
      </nav>
      <LessonView key={current} lesson={lesson} attempt={attempts[current]!} lessons={lessons} onOpen={openInEditor} />
      <button className="icon-button" aria-label="Close" onClick={() => dialog.current!.close()}>
        <X size={16} />
      </button>
    </dialog>
  );
}
