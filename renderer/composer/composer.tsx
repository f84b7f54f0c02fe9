import './composer.css'
import { ArrowUp, Square } from 'lucide-react'
import { useState } from 'react'
import type { WindowInfo } from '../../main/protocol'
import { MAX_TEXT_BYTES } from '../../main/protocol/limits'
import { useConnection } from '../connection/context'
import { isWorking } from '../connection/state'
import { IconButton } from '../ui/button'
import { Dialog } from '../ui/dialog'
import { Screen } from '../ui/screen'
import { showError } from '../ui/toasts'
import { Spending } from '../windows/window-controls'
import { AttachButton, AttachmentChips, useFileDrop } from './attachments'
import { ModelPicker, ModePicker } from './pickers'
import { kindOf } from './syntax'
import { TextBox } from './text-box'
import { REPORTS } from './use-completions'
import { useDraft } from './use-draft'

const NOTES = {
  prose: undefined,
  slash: undefined,
  shell: 'Runs in the project’s shell, without asking. Start with a space to send it as text.',
}

function placeholderOf(window: WindowInfo): string {
  if (window.status === 'stopped') return 'Send a message to revive Claude'
  if (window.prompt) return 'Queue a message for after your answer'
  return isWorking(window) ? 'Add to what Claude is doing' : 'Message Claude, @ for files, / for commands'
}

export function Composer({ window }: { window: WindowInfo }) {
  const { windowId } = window
  const connection = useConnection()
  const draft = useDraft(windowId)
  const isDragging = useFileDrop(draft.attach)
  const [waitingCommands, setWaitingCommands] = useState<string[]>([])
  const [report, setReport] = useState<{ command: string; output: string }>()

  async function runCommand(command: string) {
    setWaitingCommands((now) => [...now, command])
    try {
      if (REPORTS.some(({ name }) => command === `/${name}`)) {
        setReport({ command, ...(await connection.call('send_command_capture', { windowId, command })) })
      } else await connection.call('send_command', { windowId, command })
    } catch (error) {
      showError(error)
      draft.restore(command)
    }
    setWaitingCommands((now) => now.toSpliced(now.indexOf(command), 1))
  }

  function send(text: string) {
    if (!text.trim() && draft.files.length === 0) return
    if (draft.uploading.length > 0) return showError('An attachment is still uploading. Send once it is done.')
    if (new Blob([text]).size > MAX_TEXT_BYTES) return showError('A message can be 1 MB. Attach the text as a file.')
    if (kindOf(text) === 'prose') {
      connection.outbox.send(windowId, text, draft.files)
      draft.clear()
    } else {
      draft.setText('')
      void runCommand(text.trim())
    }
  }

  const note = waitingCommands.length > 0 ? `Sending ${waitingCommands.join(', ')}…` : NOTES[kindOf(draft.text)]
  return (
    <div className="composer" data-dragging={isDragging || undefined}>
      <AttachmentChips draft={draft} />
      <TextBox
        window={window}
        text={draft.text}
        placeholder={isDragging ? 'Drop to attach' : placeholderOf(window)}
        onText={draft.setText}
        onSend={send}
        onFiles={draft.attach}
      />
      {note && (
        <p className="composer-note muted small" role="status">
          {note}
        </p>
      )}
      <div className="composer-bar row">
        <AttachButton onFiles={draft.attach} />
        <ModePicker window={window} />
        <ModelPicker window={window} onCommand={runCommand} />
        <span className="grow" />
        <Spending window={window} />
        {isWorking(window) && (
          <IconButton
            className="stop"
            variant={undefined}
            icon={Square}
            label="Stop"
            onClick={() => connection.call('interrupt', { windowId }).catch(showError)}
          />
        )}
        <IconButton
          variant="primary"
          icon={ArrowUp}
          label="Send"
          disabled={!draft.text.trim() && draft.files.length === 0}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => send(draft.text)}
        />
      </div>
      {report && (
        <Dialog title={report.command} className="wide" onClose={() => setReport(undefined)}>
          <Screen text={report.output} />
        </Dialog>
      )}
    </div>
  )
}
