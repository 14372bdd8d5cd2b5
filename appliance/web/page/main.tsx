import { render } from 'preact';
import { App } from './app.js';
import { session } from './client.js';
import { applyTheme } from './masthead.js';
import { SignIn } from './sign-in.js';

applyTheme();
const show = (): void => render(session.held() ? <App /> : <SignIn done={show} />, document.body);
show();
